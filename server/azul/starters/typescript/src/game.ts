// The rules of Azul, for looking ahead. types.d.ts describes a Game.
// After a change here, check it: azul vectors | node dist/main.js --vectors
import type { Board, Game, Move, Random, Rules, Take, Tiles } from "./types.js";

export const CENTER = 9; // the source after the factories
export const FLOOR = 5; // the destination after the lines
export const FLOOR_COSTS = [0, 1, 2, 4, 6, 8, 11, 14]; // by the spaces used

/** MEMBERS[set] lists the numbers in a set. */
export const MEMBERS = Array.from({ length: 1024 }, (_, set) =>
  [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].filter((bit) => set & (1 << bit)),
);

/** A xorshift generator with 64 bits of state, since Math.random takes no seed. */
export function newRandom(seed: bigint): Random {
  const mixed = seed * 6364136223846793005n + 1442695040888963407n;
  const state = new Int32Array(new BigUint64Array([mixed]).buffer);
  return (limit) => {
    const next = state[0] ^ (state[0] << 10);
    state[0] = state[1];
    state[1] ^= (state[1] >>> 10) ^ next ^ (next >>> 13);
    return ((state[1] >>> 8) * limit) >>> 24;
  };
}

function zeros(): number[] {
  return [0, 0, 0, 0, 0];
}

export function total(tiles: Tiles): number {
  return tiles[0] + tiles[1] + tiles[2] + tiles[3] + tiles[4];
}

/** A game before its first deal. */
export function newGame(players: number, rules: Rules): Game {
  return {
    rules,
    round: 1,
    phase: "deal",
    toMove: 0,
    starter: 0,
    markerInCenter: true,
    sources: Array.from({ length: 10 }, zeros),
    holders: zeros(),
    bag: [20, 20, 20, 20, 20],
    lid: zeros(),
    boards: Array.from({ length: players }, () => ({
      score: 0,
      floorSpaces: 0,
      floor: zeros(),
      lineColor: zeros(),
      lineCount: zeros(),
      wall: Array.from({ length: 25 }, () => -1),
      rows: zeros(),
      columns: zeros(),
      colorRows: zeros(),
      colorColumns: zeros(),
      accepts: [31, 31, 31, 31, 31],
    })),
  };
}

export function copy(game: Game): Game {
  return {
    ...game,
    sources: game.sources.map((tiles) => tiles.slice()),
    holders: game.holders.slice(),
    bag: game.bag.slice(),
    lid: game.lid.slice(),
    boards: game.boards.map((board) => ({
      score: board.score,
      floorSpaces: board.floorSpaces,
      floor: board.floor.slice(),
      lineColor: board.lineColor.slice(),
      lineCount: board.lineCount.slice(),
      wall: board.wall.slice(),
      rows: board.rows.slice(),
      columns: board.columns.slice(),
      colorRows: board.colorRows.slice(),
      colorColumns: board.colorColumns.slice(),
      accepts: board.accepts.slice(),
    })),
  };
}

export function factories(game: Game): number {
  return 2 * game.boards.length + 1;
}

/** There are none while the game waits for a deal, or is over. */
export function legalMoves(game: Game): Move[] {
  if (game.phase === "tiling") {
    const line = game.boards[game.toMove].lineCount.findIndex((count, line) => count > line);
    return MEMBERS[openColumns(game, line)].map((column) => ({ kind: "placement", line, column }));
  }
  const moves: Move[] = [];
  for (let source = 0; source <= CENTER; source++) {
    for (let color = 0; color < 5; color++) {
      if (!game.sources[source][color]) continue;
      for (const line of MEMBERS[destinations(game, color)]) {
        moves.push({ kind: "take", source, color, line });
      }
    }
  }
  return moves;
}

/** Makes a legal move, and scores the round if the move ends it. It does not deal. */
export function play(game: Game, move: Move): void {
  if (move.kind === "placement") {
    tile(game, move.line, move.column);
    tileWalls(game);
    return;
  }
  take(game, move);
  game.toMove = nextSeat(game);
  if (!total(game.holders)) {
    game.toMove = game.starter;
    tileWalls(game);
  }
}

/** Fills the factories at random, in the phase "deal". */
export function deal(game: Game, random: Random): void {
  for (let drawn = 0; drawn < 4 * factories(game); drawn++) {
    if (!total(game.bag)) [game.bag, game.lid] = [game.lid, game.bag];
    if (!total(game.bag)) break;
    const color = weighted(game.bag, random);
    game.bag[color]--;
    addTiles(game, drawn >> 2, color, 1);
  }
  game.phase = "draft";
}

/** Each legal move is as likely as any other. */
export function randomMove(game: Game, random: Random): Move {
  if (game.phase === "tiling") {
    const moves = legalMoves(game);
    return moves[random(moves.length)];
  }
  const moves = zeros();
  for (let color = 0; color < 5; color++) {
    moves[color] = MEMBERS[game.holders[color]].length * MEMBERS[destinations(game, color)].length;
  }
  const color = weighted(moves, random);
  const source = oneOf(game.holders[color], random);
  return { kind: "take", source, color, line: oneOf(destinations(game, color), random) };
}

/** Plays to the end with random moves and deals, and returns the number of moves. */
export function playout(game: Game, random: Random): number {
  let moves = 0;
  for (; game.phase !== "over"; moves++) {
    if (game.phase === "deal") deal(game, random);
    play(game, randomMove(game, random));
  }
  return moves;
}

/** A seat's score less that of its best rival. */
export function lead(game: Game, seat: number): number {
  const rivals = game.boards.filter((_, rival) => rival !== seat);
  return game.boards[seat].score - Math.max(...rivals.map((board) => board.score));
}

/** The seats that win or share the win, in a game that is over. */
export function winners(game: Game): number[] {
  const ranks = game.boards.map((board) => board.score * 6 + complete(board.rows));
  return [...ranks.keys()].filter((seat) => ranks[seat] === Math.max(...ranks));
}

export function hasCompleteRow(game: Game): boolean {
  return game.boards.some((board) => board.rows.includes(31));
}

/** The free spaces of a line. The floor has none. */
export function room(board: Board, line: number): number {
  return line === FLOOR ? 0 : line + 1 - board.lineCount[line];
}

/** What a tile would score on this space. */
export function points(board: Board, row: number, column: number): number {
  const across = run(board.rows[row], column);
  const down = run(board.columns[column], row);
  return across + down - (across === 1 || down === 1 ? 1 : 0);
}

export function bonus(board: Board): number {
  return 2 * complete(board.rows) + 7 * complete(board.columns) + 10 * complete(board.colorRows);
}

export function addTiles(game: Game, source: number, color: number, count: number): void {
  game.sources[source][color] += count;
  game.holders[color] |= Number(count > 0) << source;
}

export function setLine(board: Board, line: number, color: number, count: number): void {
  board.lineColor[line] = color;
  board.lineCount[line] = count;
  const bit = 1 << line;
  const ifEmpty = count ? 0 : bit;
  for (let c = 0; c < 5; c++) {
    board.accepts[c] = (board.accepts[c] & ~bit) | (ifEmpty & ~board.colorRows[c]);
  }
  if (count > 0 && count <= line) board.accepts[color] |= bit;
}

/** Call setLine for this row afterwards. */
export function setWall(board: Board, row: number, column: number, color: number): void {
  board.wall[row * 5 + column] = color;
  board.rows[row] |= 1 << column;
  board.columns[column] |= 1 << row;
  board.colorRows[color] |= 1 << row;
  board.colorColumns[color] |= 1 << column;
}

/** An index, with a chance in proportion to its weight. */
function weighted(weights: number[], random: Random): number {
  let pick = random(total(weights));
  let index = 4;
  for (let i = 0; i < 4; i++) {
    pick -= weights[i];
    index -= pick >>> 31; // 1 once pick is negative
  }
  return index;
}

function oneOf(set: number, random: Random): number {
  return MEMBERS[set][random(MEMBERS[set].length)];
}

/** The length of the unbroken run through `at`, in a row or column. */
function run(spaces: number, at: number): number {
  let length = 1;
  for (let low = at - 1; low >= 0 && spaces & (1 << low); low--) length++;
  for (let high = at + 1; spaces & (1 << high); high++) length++;
  return length;
}

function complete(sets: number[]): number {
  return sets.filter((set) => set === 31).length;
}

function nextSeat(game: Game): number {
  return game.toMove + 1 === game.boards.length ? 0 : game.toMove + 1;
}

/** The set of lines, and FLOOR, to which the seat to move may take a color. */
function destinations(game: Game, color: number): number {
  const lines = game.boards[game.toMove].accepts[color];
  return game.rules.floorForced && lines ? lines : lines | (1 << FLOOR);
}

/** The set of columns that can take a full line's tile. */
function openColumns(game: Game, line: number): number {
  const board = game.boards[game.toMove];
  const color = board.lineColor[line];
  if (!game.rules.gray) return 1 << ((line + color) % 5);
  return 31 & ~(board.rows[line] | board.colorColumns[color]);
}

function take(game: Game, move: Take): void {
  const board = game.boards[game.toMove];
  const source = game.sources[move.source];
  const taken = source[move.color];
  source[move.color] = 0;
  for (let color = 0; color < 5; color++) {
    const count = source[color];
    source[color] = 0;
    game.holders[color] &= ~(1 << move.source);
    addTiles(game, CENTER, color, count);
  }
  if (game.markerInCenter && move.source === CENTER) {
    game.markerInCenter = false;
    game.starter = game.toMove;
    board.floorSpaces = Math.min(board.floorSpaces + 1, 7);
  }
  const placed = Math.min(taken, room(board, move.line));
  if (placed) setLine(board, move.line, move.color, board.lineCount[move.line] + placed);
  drop(game, move.color, taken - placed);
}

function drop(game: Game, color: number, count: number): void {
  const board = game.boards[game.toMove];
  const fitting = Math.min(count, 7 - board.floorSpaces);
  board.floor[color] += fitting;
  board.floorSpaces += fitting;
  discard(game, color, count - fitting);
}

function discard(game: Game, color: number, count: number): void {
  (game.rules.discardsToBag ? game.bag : game.lid)[color] += count;
}

function tile(game: Game, line: number, column: number): void {
  const board = game.boards[game.toMove];
  const color = board.lineColor[line];
  board.score += points(board, line, column);
  setWall(board, line, column, color);
  setLine(board, line, 0, 0);
  discard(game, color, line);
}

/** Tiles each wall from `toMove` on. On the gray wall it stops at each choice of a column. */
function tileWalls(game: Game): void {
  do {
    const board = game.boards[game.toMove];
    for (let line = 0; line < 5; line++) {
      if (room(board, line)) continue;
      const columns = openColumns(game, line);
      if (!columns) {
        drop(game, board.lineColor[line], line + 1);
        setLine(board, line, 0, 0);
      } else if (game.rules.gray) {
        game.phase = "tiling";
        return;
      } else {
        tile(game, line, MEMBERS[columns][0]);
      }
    }
    game.toMove = nextSeat(game);
  } while (game.toMove !== game.starter);
  endRound(game);
}

function endRound(game: Game): void {
  for (const board of game.boards) {
    board.score = Math.max(0, board.score - FLOOR_COSTS[board.floorSpaces]);
    board.floorSpaces = 0;
    for (let color = 0; color < 5; color++) discard(game, color, board.floor[color]);
    board.floor = zeros();
    if (!game.rules.unfinishedReturn) continue;
    for (let line = 0; line < 5; line++) {
      discard(game, board.lineColor[line], board.lineCount[line]);
      setLine(board, line, 0, 0);
    }
  }
  game.markerInCenter = true;
  const noTiles = total(game.bag) + total(game.lid) === 0;
  if (hasCompleteRow(game) || noTiles || game.round >= game.rules.maxRounds) {
    game.phase = "over";
    for (const board of game.boards) board.score += bonus(board);
  } else {
    game.phase = "deal";
    game.round++;
  }
}
