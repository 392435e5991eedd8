// Two seats that play by gRPC's unary calls, in the same way as those of json_table.js.
const { bytes, connect, createMatch, fieldOf, int, joinMatch, scan, unary } = require("./grpc.js");

const [TURN, STATE, LEGAL_MOVES, LAST_EVENT, RESULT] = [6, 7, 8, 10, 11]; // the fields of a Match

function numberIn(message, wanted) {
  let found = 0;
  scan(message, 0, message.length, (field, value) => field === wanted && (found = value));
  return found;
}

exports.openTable = async ({ servers: [{ address }] }) => {
  const sessions = await Promise.all([connect(address), connect(address)]);

  return async function playGame(mostMoves, onMove) {
    const id = await createMatch(sessions[0]);
    const tokens = [await joinMatch(sessions[0], id), await joinMatch(sessions[1], id)];
    let sentAt = 0;
    const play = async (session, seat) => {
      for (;;) {
        const match = fieldOf(await unary(session, "GetMatch", id), 1);
        const turn = numberIn(match, TURN);
        const over = fieldOf(match, RESULT) || turn >= mostMoves;
        const mine = numberIn(fieldOf(match, STATE), 3) === seat;
        if (sentAt && (mine || over)) {
          onMove(performance.now() - sentAt);
          sentAt = 0;
        }
        if (over) return;
        if (!mine) {
          await unary(session, "PollEvents", id, int(3, numberIn(match, LAST_EVENT)));
          continue;
        }
        const moves = [];
        scan(match, 0, match.length, (field, at, end) => field === LEGAL_MOVES && moves.push(match.subarray(at, end)));
        const move = moves[Math.floor(Math.random() * moves.length)];
        sentAt = performance.now();
        await unary(session, "SubmitMove", id, bytes(2, tokens[seat]), int(3, turn), bytes(4, move));
      }
    };
    await Promise.all(sessions.map(play));
  };
};
