// Two seats that play by gRPC's unary calls, in the same way as those of json_table.js.
const { bytes, connect, double, fieldOf, int, scan, seatedMatch, unary } = require("./grpc.js");

const [TURN, LEGAL_MOVES, RESULT] = [6, 8, 11]; // the fields of a Match

function numberIn(message, wanted) {
  let found = 0;
  scan(message, 0, message.length, (field, value) => field === wanted && (found = value));
  return found;
}

exports.openTable = async ({ servers: [{ address }] }) => {
  const sessions = await Promise.all([connect(address), connect(address)]);

  return async function playGame(mostMoves, onMove) {
    const { id, tokens } = await seatedMatch(sessions[0]);
    let sentAt = 0;
    const play = async (session, seat) => {
      const asSeat = Buffer.concat([id, bytes(2, tokens[seat])]);
      for (let match = fieldOf(await unary(session, "GetMatch", asSeat, double(3, 60)), 1); ; ) {
        const turn = numberIn(match, TURN);
        if (sentAt) onMove(performance.now() - sentAt);
        sentAt = 0;
        if (fieldOf(match, RESULT)) return;
        if (turn >= mostMoves) return unary(session, "Resign", asSeat);
        const moves = [];
        scan(match, 0, match.length, (field, at, end) => field === LEGAL_MOVES && moves.push(match.subarray(at, end)));
        const move = moves[Math.floor(Math.random() * moves.length)];
        sentAt = performance.now();
        match = fieldOf(await unary(session, "SubmitMove", asSeat, int(3, turn), bytes(4, move), double(7, 60)), 2);
      }
    };
    await Promise.all(sessions.map(play));
  };
};
