// boardgame.io at its fastest: in memory, no undo, and a game with no rules on a state of Azul's size.
// Given a folder, it keeps its matches there, with its own file storage.
const { FlatFile, Server } = require("boardgame.io/server");

const MOVES = 70; // about the length of a random two-player game of Azul
const times = (count, make) => Array.from({ length: count }, make);

const game = {
  name: "bench",
  disableUndo: true,
  setup: (_, options) => ({
    ...options,
    moves: 0,
    factories: times(5, () => [1, 2, 3, 4]),
    center: [1, 2, 3, 4],
    bag: [16, 16, 16, 16, 16],
    lid: [0, 0, 0, 0, 0],
    boards: times(2, () => ({
      score: 0,
      lines: times(5, () => ({ color: 0, count: 0 })),
      wall: times(5, () => [0, 0, 0, 0, 0]),
      floor: [],
    })),
  }),
  turn: { minMoves: 1, maxMoves: 1 },
  moves: {
    take: ({ G, playerID }, color, line) => {
      G.moves += 1;
      G.boards[playerID].lines[line].color = color;
    },
  },
  endIf: ({ G }) => (G.moves >= MOVES && !G.endless ? { draw: true } : undefined),
};

const dir = process.argv[2];
Server({ games: [game], origins: [], db: dir ? new FlatFile({ dir }) : undefined })
  .run({ port: { host: "127.0.0.1", port: 0, backlog: 4096 } })
  .then(({ appServer }) => {
    appServer.keepAliveTimeout = 0; // a table keeps its connection between games, as ours do
    console.log(`127.0.0.1:${appServer.address().port}`);
  });
process.stdin.on("end", () => process.exit()).resume(); // ends with its parent
