// Protobuf's fields and gRPC's frames over HTTP/2, with no library, so that the load costs little.
const { randomUUID } = require("node:crypto");
const { once } = require("node:events");
const http2 = require("node:http2");

const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >>> 7)]);
const int = (field, value) => Buffer.from([field << 3, ...varint(value)]);
function double(field, value) {
  const data = Buffer.alloc(9, (field << 3) | 1);
  data.writeDoubleLE(value, 1);
  return data;
}
function bytes(field, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([(field << 3) | 2, ...varint(body.length)]), body]);
}
function frame(...parts) {
  const message = Buffer.concat([Buffer.alloc(5), ...parts]);
  message.writeUInt32BE(message.length - 5, 1);
  return message;
}

// Calls visit(field, value, end) for each field. For text or a message, value is where it starts.
function scan(data, at, stop, visit) {
  const read = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (data[at] & 127) * scale;
      if (data[at++] < 128) return value;
    }
  };
  while (at < stop) {
    const tag = read();
    if ((tag & 7) === 1) {
      at += 8;
    } else if ((tag & 7) === 2) {
      const length = read();
      visit(tag >> 3, at, (at += length));
    } else {
      visit(tag >> 3, read());
    }
  }
}
function fieldOf(data, wanted) {
  let found;
  scan(data, 0, data.length, (field, at, end) => field === wanted && (found = data.subarray(at, end)));
  return found;
}

function call(session, method, onMessage) {
  const stream = session.request({
    ":method": "POST",
    ":path": `/azul.v1.MatchService/${method}`,
    "content-type": "application/grpc",
    te: "trailers",
  });
  const check = ({ "grpc-status": status = "0", "grpc-message": message }) => {
    if (status !== "0") throw new Error(`${method} failed: ${decodeURIComponent(message)}`);
  };
  let rest = null;
  return stream
    .on("response", check)
    .on("trailers", check)
    .on("data", (chunk) => {
      let data = rest ? Buffer.concat([rest, chunk]) : chunk;
      while (data.length >= 5 && data.length >= 5 + data.readUInt32BE(1)) {
        const end = 5 + data.readUInt32BE(1);
        onMessage(data.subarray(5, end));
        data = data.subarray(end);
      }
      rest = data.length ? data : null;
    });
}

async function connect(address) {
  const session = http2.connect(`http://${address}`, { maxSessionMemory: 100 });
  await once(session, "remoteSettings");
  return session;
}
const unary = (session, method, ...fields) =>
  new Promise((resolve) => call(session, method, resolve).end(frame(...fields)));

// Returns the new match's id as field 1, which is where every request has it.
async function createMatch(session, ...settings) {
  const created = await unary(session, "CreateMatch", ...settings, bytes(11, randomUUID()), bytes(12, randomUUID()));
  return bytes(1, fieldOf(fieldOf(created, 1), 1));
}
// Creates a match with both of its seats taken.
async function seatedMatch(session, ...settings) {
  const tokens = [randomUUID(), randomUUID()];
  const seats = tokens.map((token) => bytes(4, bytes(2, "Bot"), bytes(4, token)));
  return { id: await createMatch(session, ...settings, ...seats), tokens };
}
async function joinMatch(session, id) {
  const token = randomUUID();
  await unary(session, "JoinMatch", id, bytes(2, "Bot"), bytes(5, randomUUID()), bytes(6, token));
  return token;
}

// The `answer` field of a request: a random one of the turn's legal moves.
function randomAnswer(turn) {
  const moves = [];
  let number = 0;
  scan(turn, 0, turn.length, (field, value, end) => {
    if (field === 4) moves.push(value, end);
    else if (field === 1) number = value;
  });
  const pick = 2 * Math.floor((Math.random() * moves.length) / 2);
  const move = turn.subarray(moves[pick], moves[pick + 1]);
  const fields = [8, ...varint(number), 18, move.length, ...move];
  return Buffer.from([26, fields.length, ...fields]);
}

module.exports = { bytes, call, connect, createMatch, double, fieldOf, frame, int, joinMatch, randomAnswer, scan, seatedMatch, unary };
