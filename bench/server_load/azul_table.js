// Two seats at an Azul server: gRPC's frames on an HTTP/2 connection a seat, with no library.
const { randomUUID } = require("node:crypto");
const { once } = require("node:events");
const http2 = require("node:http2");

const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >>> 7)]);
const int = (field, value) => Buffer.from([field << 3, ...varint(value)]);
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

module.exports = async function openTable(address, { maxRounds }) {
  const sessions = [0, 1].map(() => http2.connect(`http://${address}`));
  await Promise.all(sessions.map((session) => once(session, "remoteSettings")));
  const unary = (seat, method, ...fields) =>
    new Promise((resolve) => call(sessions[seat], method, resolve).end(frame(...fields)));

  return async function playGame(mostMoves, onMove) {
    const rules = bytes(2, int(6, maxRounds ?? 0));
    const created = await unary(0, "CreateMatch", rules, bytes(11, randomUUID()), bytes(12, randomUUID()));
    const id = bytes(1, fieldOf(fieldOf(created, 1), 1));
    const tokens = [randomUUID(), randomUUID()];
    for (const seat of [0, 1]) {
      await unary(seat, "JoinMatch", id, bytes(2, "Bot"), bytes(5, randomUUID()), bytes(6, tokens[seat]));
    }
    await new Promise((done) => {
      let made = 0;
      let sentAt = 0;
      const hear = (seat, message) => {
        const kind = message[0] >> 3; // start, turn, refused or over
        if (kind === 3) throw new Error(`a move was refused: ${message}`);
        if (kind === 1) return;
        if (sentAt) onMove(performance.now() - sentAt);
        sentAt = 0;
        if (kind === 4) {
          streams[seat].end();
          return done();
        }
        if (made++ === mostMoves) {
          for (const stream of streams) stream.close(http2.constants.NGHTTP2_CANCEL);
          return done();
        }
        const turn = fieldOf(message, 2);
        const moves = [];
        let number = 0;
        scan(turn, 0, turn.length, (field, value, end) => {
          if (field === 4) moves.push(value, end);
          else if (field === 1) number = value;
        });
        const pick = 2 * Math.floor((Math.random() * moves.length) / 2);
        const answer = bytes(3, int(1, number), bytes(2, turn.subarray(moves[pick], moves[pick + 1])));
        sentAt = performance.now();
        streams[seat].write(frame(answer));
      };
      const streams = [0, 1].map((seat) => call(sessions[seat], "Play", (message) => hear(seat, message)));
      streams.forEach((stream, seat) => stream.write(frame(bytes(1, id, bytes(2, tokens[seat])))));
    });
  };
};
