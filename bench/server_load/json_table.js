// Seats and spectators that speak JSON over HTTP. A seat makes one call a move, which answers when
// the seat is to move again.
const { randomUUID } = require("node:crypto");
const http = require("node:http");
const WebSocket = require("ws");

function post(address, agent, method, type, body, onReply) {
  const options = { method: "POST", agent, headers: { "content-type": type } };
  return http.request(`http://${address}/azul.v1.MatchService/${method}`, options, onReply).end(body);
}

// Returns a function that makes a call on a connection of its own, and gives the reply's text.
function caller(address) {
  const agent = new http.Agent({ keepAlive: true });
  const call = (method, fields) =>
    new Promise((resolve, reject) => {
      const request = post(address, agent, method, "application/json", JSON.stringify(fields), (reply) => {
        let text = "";
        reply.on("data", (chunk) => (text += chunk.latin1Slice()));
        reply.on("end", () => (reply.statusCode === 200 ? resolve(text) : reject(new Error(text))));
      });
      // The server may close an idle connection just as it is used again.
      request.on("error", (error) => (request.reusedSocket ? resolve(call(method, fields)) : reject(error)));
    });
  return call;
}

async function setUp(call, settings) {
  const tokens = [randomUUID(), randomUUID()];
  const seats = tokens.map((token) => ({ name: "Bot", token }));
  const { match } = JSON.parse(await call("CreateMatch", { ...settings, seats }));
  return { matchId: match.id, tokens, match };
}

Object.assign(exports, { caller, setUp });

exports.openTable = async ({ servers: [{ http: address }] }) => {
  const calls = [caller(address), caller(address)];

  return async function playGame(mostMoves, onMove) {
    const { matchId, tokens, match: created } = await setUp(calls[0], {});
    let sentAt = 0;
    const play = async (call, seat) => {
      const asSeat = { matchId, token: tokens[seat], waitSeconds: 60 };
      for (let match = seat ? JSON.parse(await call("GetMatch", asSeat)).match : created; ; ) {
        if (sentAt) onMove(performance.now() - sentAt);
        sentAt = 0;
        if (match.result) return;
        if (match.turn >= mostMoves) return call("Resign", { matchId, token: tokens[seat] });
        const notation = match.legalNotations[Math.floor(Math.random() * match.legalNotations.length)];
        sentAt = performance.now();
        ({ match } = JSON.parse(await call("SubmitMove", { ...asSeat, turn: match.turn, notation })));
      }
    };
    await Promise.all(calls.map(play));
  };
};

// A match for spectators. Its seats put every tile on the floor, so it lasts some 2,000 moves.
exports.openShow = async ({ servers: [{ http: address }] }) => {
  const call = caller(address);
  const { matchId, tokens } = await setUp(call, { rules: { maxRounds: 200 } });
  async function move() {
    const { turn, state, legalMoves } = JSON.parse(await call("GetMatch", { matchId })).match;
    await call("SubmitMove", { matchId, token: tokens[state.toMove], turn, move: legalMoves.at(-1) });
  }
  return { id: matchId, move };
};

// Follows a match with its states, and resolves at the first frame. `onFrame` learns of each later
// one whether it tells of a move.
exports.spectate = ({ servers: [{ http: address }], follow }, matchId, onFrame) =>
  new Promise(async (seated) => {
    const wish = { matchId, after: 3, withState: true }; // event 4 is the first deal
    let hear = () => {
      hear = onFrame;
      seated();
    };
    if (follow === "socket") {
      const socket = new WebSocket(`ws://${address}/azul.v1.MatchService/WatchMatch`);
      socket.on("open", () => socket.send(JSON.stringify(wish)));
      return socket.on("message", (frame) => frame.length > 2 && hear(frame.includes('"moved"')));
    }
    // A stream's request and each of its replies has a byte of flags and four of length in front.
    const body = Buffer.concat([Buffer.alloc(5), Buffer.from(JSON.stringify(wish))]);
    body.writeUInt32BE(body.length - 5, 1);
    post(address, false, "WatchMatch", "application/connect+json", body, (reply) => {
      let data = Buffer.alloc(0);
      reply.on("data", (chunk) => {
        data = data.length ? Buffer.concat([data, chunk]) : chunk;
        while (data.length >= 5 && data.length >= 5 + data.readUInt32BE(1)) {
          const frame = data.subarray(5, 5 + data.readUInt32BE(1));
          if (data[0]) throw new Error(`a watch ended: ${frame}`);
          if (frame.includes('"event"')) hear(frame.includes('"moved"'));
          data = data.subarray(5 + frame.length);
        }
      });
    });
  });
