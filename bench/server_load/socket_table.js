// Two seats on `Play`, in JSON. Each game opens a WebSocket for each seat.
const WebSocket = require("ws");
const { caller, setUp } = require("./json_table.js");

exports.openTable = async ({ servers: [{ http: address }] }) => {
  const call = caller(address);

  return async function playGame(mostMoves, onMove) {
    const { matchId, tokens } = await setUp(call, {});
    await new Promise((done) => {
      let sentAt = 0;
      const sockets = tokens.map((token) => {
        const socket = new WebSocket(`ws://${address}/azul.v1.MatchService/Play`);
        socket.on("open", () => socket.send(JSON.stringify({ attach: { matchId, token } })));
        return socket.on("message", (data) => {
          const { turn, over, refused } = JSON.parse(data);
          if (refused) throw new Error(`a move was refused: ${data}`);
          if (!turn && !over) return;
          if (sentAt) onMove(performance.now() - sentAt);
          sentAt = 0;
          if (over) return done();
          if (turn.number === mostMoves) return done(sockets.map((each) => each.close()));
          const move = turn.legalMoves[Math.floor(Math.random() * turn.legalMoves.length)];
          sentAt = performance.now();
          socket.send(JSON.stringify({ answer: { turn: turn.number, move } }));
        });
      });
    });
  };
};
