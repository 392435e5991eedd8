// Two seats on `PlayMany`. All tables share two streams: one plays every first seat, and one every
// second. Matches are created by the same call as for `Play`.
const { bytes, call, connect, frame, int, randomAnswer, scan, seatedMatch } = require("./grpc.js");

const [START, TURN, OVER, TAG] = [1, 2, 4, 15];

async function openFarm(address) {
  const session = await connect(address);
  const seats = new Map();
  let tags = 0;
  let outbox = [];
  const stream = call(session, "PlayMany", (message) =>
    scan(message, 0, message.length, (_, from, to) => {
      let [tag, kind, body] = [0, 0, null];
      scan(message, from, to, (field, value, end) => {
        if (field === TAG) tag = value;
        else [kind, body] = [field, message.subarray(value, end)];
      });
      if (![START, TURN, OVER].includes(kind)) throw new Error(`a seat was refused: ${body}`);
      seats.get(tag)(kind, body);
      if (kind === OVER) seats.delete(tag);
    }),
  );
  const flush = () => {
    stream.write(frame(Buffer.concat(outbox)));
    outbox = [];
  };
  // Returns the function that sends a request for the seat.
  function attach(id, token, hear) {
    const tag = int(TAG, ++tags);
    seats.set(tags, hear);
    const send = (request) => {
      if (!outbox.length) setImmediate(flush);
      outbox.push(Buffer.from([10, request.length + tag.length]), request, tag); // under 128 bytes
    };
    send(bytes(1, id, bytes(2, token)));
    return send;
  }
  return { attach };
}

let farms;

exports.openTable = async ({ servers: [{ address }], maxRounds }) => {
  farms ??= Promise.all([openFarm(address), openFarm(address)]);
  const [seated, session] = await Promise.all([farms, connect(address)]);

  return async function playGame(mostMoves, onMove) {
    const { id, tokens } = await seatedMatch(session, bytes(2, int(6, maxRounds ?? 0)));
    await new Promise((done) => {
      let made = 0;
      let sentAt = 0;
      const hear = (seat, kind, body) => {
        if (kind === START) return;
        if (sentAt) onMove(performance.now() - sentAt);
        sentAt = 0;
        if (kind === OVER || made++ === mostMoves) return done();
        sentAt = performance.now();
        send[seat](randomAnswer(body));
      };
      const send = [0, 1].map((seat) => seated[seat].attach(id, tokens[seat], (...news) => hear(seat, ...news)));
    });
  };
};
