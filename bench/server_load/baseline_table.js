// Two seats at boardgame.io: its lobby over HTTP, then socket.io's frames on a WebSocket a seat.
const { once } = require("node:events");
const http = require("node:http");
const WebSocket = require("ws");

const STATE_ID = '"_stateID":';
const below = (count) => Math.floor(Math.random() * count);

// Returns the way to call the lobby, on a connection that is open already. A busy Node.js accepts
// only one connection in each pass of its loop, which would count against its set-up.
async function lobby(address) {
  const agent = new http.Agent({ keepAlive: true });
  const call = (method, path, body) =>
    new Promise((resolve, reject) => {
      const options = { method, agent, headers: { "content-type": "application/json" } };
      const request = http.request(`http://${address}/games${path}`, options, (reply) => {
        let text = "";
        reply.on("data", (chunk) => (text += chunk));
        reply.on("end", () => (reply.statusCode === 200 ? resolve(JSON.parse(text)) : reject(text)));
      });
      request.on("error", reject).end(JSON.stringify(body));
    });
  await call("GET", "");
  return (path, body) => call("POST", `/bench/${path}`, body);
}

async function connect(address, hear) {
  const socket = new WebSocket(`ws://${address}/socket.io/?EIO=4&transport=websocket`);
  await once(socket, "message");
  socket.send("40/bench,");
  await once(socket, "message");
  socket.on("message", (data) => (data.length === 1 ? socket.send("3") : hear(data)));
  socket.on("close", () => {
    throw new Error("boardgame.io closed a socket");
  });
  return (...message) => socket.send(`42/bench,${JSON.stringify(message)}`);
}

async function setUp(post, setupData) {
  const { matchID } = await post("create", { numPlayers: 2, setupData });
  const tokens = [];
  for (const playerID of ["0", "1"]) {
    tokens.push((await post(`${matchID}/join`, { playerID, playerName: "Bot" })).playerCredentials);
  }
  const move = (made) => {
    const playerID = String(made % 2);
    const payload = { type: "take", args: [below(5) + 1, below(5)], playerID, credentials: tokens[made % 2] };
    return ["update", { type: "MAKE_MOVE", payload }, made, matchID, playerID];
  };
  return { matchID, tokens, move };
}

exports.openTable = async ({ servers: [{ address }], thinkMs }) => {
  const post = await lobby(address);
  let hear = () => {};
  const emit = [await connect(address, (data) => hear(0, data)), await connect(address, (data) => hear(1, data))];

  return async function playGame(mostMoves, onMove) {
    const { matchID, tokens, move: moveMessage } = await setUp(post);
    await new Promise((done) => {
      let synced = 0;
      let made = 0;
      let sentAt = 0;
      const send = () => {
        sentAt = performance.now();
        emit[made % 2](...moveMessage(made));
      };
      const move = thinkMs ? () => setTimeout(send, thinkMs) : send;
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
      for (const seat of [0, 1]) emit[seat]("sync", matchID, String(seat), tokens[seat], 2);
    });
  };
};

exports.openShow = async ({ servers: [{ address }] }) => {
  const { matchID, move } = await setUp(await lobby(address), { endless: true });
  const emit = await connect(address, () => {});
  let made = 0;
  return { id: matchID, move: () => emit(...move(made++)) };
};

exports.spectate = ({ servers: [{ address }] }, matchID, onFrame) =>
  new Promise(async (seated) => {
    const emit = await connect(address, (data) => {
      const head = data.latin1Slice(0, 30);
      if (head.includes('["sync"')) seated();
      if (head.includes('["update"')) onFrame(true);
    });
    emit("sync", matchID, null, null, 2);
  });
