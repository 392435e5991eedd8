// Two seats on `Play`, each with a connection of its own. Given two servers, each seat uses one.
const { NGHTTP2_CANCEL } = require("node:http2").constants;
const { bytes, call, connect, createMatch, double, fieldOf, frame, int, joinMatch, randomAnswer, seatedMatch } = require("./grpc.js");

const [START, TURN, REFUSED, OVER] = [1, 2, 3, 4];

function attach(session, id, token, hear) {
  const stream = call(session, "Play", (message) => hear(message[0] >> 3, message));
  stream.write(frame(bytes(1, id, bytes(2, token))));
  return stream;
}

exports.openTable = async ({ servers, maxRounds, thinkMs }) => {
  const sessions = await Promise.all([0, 1].map((seat) => connect(servers[seat % servers.length].address)));

  return async function playGame(mostMoves, onMove) {
    const { id, tokens } = await seatedMatch(sessions[0], bytes(2, int(6, maxRounds ?? 0)));
    await new Promise((done) => {
      let made = 0;
      let sentAt = 0;
      const hear = (seat, kind, message) => {
        if (kind === REFUSED) throw new Error(`a move was refused: ${message}`);
        if (kind === START) return;
        if (sentAt) onMove(performance.now() - sentAt);
        sentAt = 0;
        if (kind === OVER) {
          streams[seat].end();
          return done();
        }
        if (made++ === mostMoves) {
          for (const stream of streams) stream.close(NGHTTP2_CANCEL);
          return done();
        }
        const answer = () => {
          const request = frame(randomAnswer(fieldOf(message, TURN)));
          sentAt = performance.now();
          streams[seat].write(request);
        };
        thinkMs ? setTimeout(answer, thinkMs) : answer();
      };
      const streams = [0, 1].map((seat) => attach(sessions[seat], id, tokens[seat], (...news) => hear(seat, ...news)));
    });
  };
};

// Returns a function that lets a clock of one second run out. It gives the milliseconds from
// sending the join that starts the clock until the seat hears of its forfeit.
exports.openClock = async ({ servers: [{ address }] }) => {
  const session = await connect(address);
  return async () => {
    const id = await createMatch(session, bytes(3, double(1, 1)));
    const token = await joinMatch(session, id);
    const over = new Promise((heard) => {
      const stream = attach(session, id, token, (kind) => kind === OVER && heard(stream.end()));
    });
    const began = performance.now();
    await Promise.all([joinMatch(session, id), over]);
    return performance.now() - began;
  };
};
