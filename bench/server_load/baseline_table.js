// Two seats at boardgame.io: its lobby over HTTP, then socket.io's frames on a WebSocket a seat.
const { once } = require("node:events");
const http = require("node:http");
const WebSocket = require("ws");

const STATE_ID = '"_stateID":';
const below = (count) => Math.floor(Math.random() * count);

module.exports = async function openTable(address) {
  const agent = new http.Agent({ keepAlive: true });
  const post = (path, body) =>
    new Promise((resolve, reject) => {
      const options = { method: "POST", agent, headers: { "content-type": "application/json" } };
      const request = http.request(`http://${address}/games/bench/${path}`, options, (reply) => {
        let text = "";
        reply.on("data", (chunk) => (text += chunk));
        reply.on("end", () => (reply.statusCode === 200 ? resolve(JSON.parse(text)) : reject(text)));
      });
      // The server may close an idle connection just as it is used again.
      request.on("error", (error) => (request.reusedSocket ? resolve(post(path, body)) : reject(error)));
      request.end(JSON.stringify(body));
    });

  let hear = () => {};
  const sockets = [];
  for (const seat of [0, 1]) {
    const socket = new WebSocket(`ws://${address}/socket.io/?EIO=4&transport=websocket`);
    await once(socket, "message");
    socket.send("40/bench,");
    await once(socket, "message");
    socket.on("message", (data) => (data.length === 1 ? socket.send("3") : hear(seat, data)));
    socket.on("close", () => {
      throw new Error("boardgame.io closed a socket");
    });
    sockets.push(socket);
  }
  const emit = (seat, ...message) => sockets[seat].send(`42/bench,${JSON.stringify(message)}`);

  return async function playGame(mostMoves, onMove) {
    const { matchID } = await post("create", { numPlayers: 2 });
    const tokens = [];
    for (const playerID of ["0", "1"]) {
      tokens.push((await post(`${matchID}/join`, { playerID, playerName: "Bot" })).playerCredentials);
    }
    await new Promise((done) => {
      let synced = 0;
      let made = 0;
      let sentAt = 0;
      const move = () => {
        const seat = made % 2;
        const playerID = String(seat);
        const args = [below(5) + 1, below(5)];
        const payload = { type: "take", args, playerID, credentials: tokens[seat] };
        sentAt = performance.now();
        emit(seat, "update", { type: "MAKE_MOVE", payload }, made, matchID, playerID);
      };
      hear = (seat, data) => {
        const head = data.latin1Slice(0, 60);
        if (!head.includes(matchID)) return; // the last game's
        if (head.includes('["sync"') && ++synced === 2) return move();
        // Only the seat to move next looks into an update, and it parses none.
        if (!head.includes('["update"') || seat === made % 2) return;
        const at = data.indexOf(STATE_ID) + STATE_ID.length;
        if (parseInt(data.latin1Slice(at, at + 4)) !== made + 1) return; // the move before
        onMove(performance.now() - sentAt);
        if (++made < mostMoves && !data.includes('"gameover"')) return move();
        hear = () => {};
        done();
      };
      for (const seat of [0, 1]) emit(seat, "sync", matchID, String(seat), tokens[seat], 2);
    });
  };
};
