// The rules of Azul, for looking ahead. types.d.ts describes a Game.
// After a change here, check it: azul vectors | node dist/main.js --vectors
import type { Board, Game, Layout, Move, Random, Rules, Send, Take, Tiles } from "./types.js";

export const CENTER = 9; // the source after the factories
export const FLOOR = 5; // the destination after the lines
export const MARKER = 5; // the piece after the colors
export const NONE = -1;

// The kinds of factory. PULL + color pulls that color.
export const [ORDINARY, EXTRA, PULL, KEEP, SPLIT, SHIELD] = [0, 1, 2, 7, 8, 9];
export const NO_SPECIALS = Array.from({ length: 10 }, () => ORDINARY);

export const USUAL_LAYOUT: Layout = {
  columns: Array.from({ length: 25 }, (_, at) => 1 << ((Math.floor(at / 5) + at) % 5)),
  multipliers: Array.from({ length: 25 }, () => 1),
  floorCosts: [0, 1, 2, 4, 6, 8, 11, 14],
  bonuses: { row: 2, column: 7, color: 10 },
  choosesColumns: false,
};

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
    specials: NO_SPECIALS,
    shieldHolder: NONE,
    onShield: NONE,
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
  if (game.phase === "split") {
    const split = game.specials.indexOf(SPLIT);
    const color = game.sources[split].findIndex((count) => count > 0);
    return neighbors(game, split).map((neighbor) => ({ kind: "send", color, neighbor }));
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
  if (move.kind === "send") send(game, move);
  else take(game, move);
  if (game.phase === "split") return; // the same seat moves again
  game.toMove = nextSeat(game);
  if (!total(game.holders)) {
    game.toMove = game.starter;
    tileWalls(game);
  }
}

/** Fills the factories at random, in the phase "deal". */
export function deal(game: Game, random: Random): void {
  for (let drawn = 0; drawn < 4 * factories(game); drawn++) {
    const color = draw(game, random);
    if (color !== NONE) addTiles(game, drawn >> 2, color, 1);
  }
  if (game.rules.specialFactories) dealSpecials(game, random);
  game.phase = "draft";
}

/** Lets the special factories act on the tiles as they were drawn. */
export function setUp(game: Game, extraColor: number): void {
  for (const [factory, kind] of game.specials.entries()) {
    if (kind === EXTRA && extraColor !== NONE) addTiles(game, factory, extraColor, 1);
    if (kind < PULL || kind >= KEEP) continue;
    for (const from of neighbors(game, factory)) {
      slide(game, from, factory, kind - PULL, Math.min(game.sources[from][kind - PULL], 1));
    }
  }
}

/** Each legal move is as likely as any other. */
export function randomMove(game: Game, random: Random): Move {
  if (game.phase !== "draft") {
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
export function points(layout: Layout, board: Board, row: number, column: number): number {
  const across = run(board.rows[row], column);
  const down = run(board.columns[column], row);
  const times = layout.multipliers[row * 5 + column];
  return (across + down - (across === 1 || down === 1 ? 1 : 0)) * times;
}

export function bonus(layout: Layout, board: Board): number {
  const { row, column, color } = layout.bonuses;
  return (
    row * complete(board.rows) +
    column * complete(board.columns) +
    color * complete(board.colorRows)
  );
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
  const blocked = board.rows[line] | board.colorColumns[color];
  return game.rules.layout.columns[line * 5 + color] & ~blocked;
}

/** Takes a random tile from the bag, and returns its color, or NONE if no tile is left. */
function draw(game: Game, random: Random): number {
  if (!total(game.bag)) [game.bag, game.lid] = [game.lid, game.bag];
  if (!total(game.bag)) return NONE;
  const color = weighted(game.bag, random);
  game.bag[color]--;
  return color;
}

function dealSpecials(game: Game, random: Random): void {
  game.specials = NO_SPECIALS.slice();
  for (let placed = 0; placed < game.boards.length; ) {
    const [kind, factory] = [1 + random(9), random(factories(game))];
    if (game.specials[factory] !== ORDINARY || game.specials.includes(kind)) continue;
    game.specials[factory] = kind;
    placed++;
  }
  setUp(game, game.specials.includes(EXTRA) ? draw(game, random) : NONE);
}

/** Those in the ring, lower first. A shield that somebody holds has left it. */
function neighbors(game: Game, factory: number): number[] {
  const count = factories(game);
  const gone = game.shieldHolder === NONE ? NONE : game.specials.indexOf(SHIELD);
  return [1, count - 1]
    .map((step) => (factory + ((factory + step) % count === gone ? 2 * step : step)) % count)
    .sort();
}

function slide(game: Game, from: number, to: number, color: number, count: number): void {
  game.sources[from][color] -= count;
  if (!game.sources[from][color]) game.holders[color] &= ~(1 << from);
  addTiles(game, to, color, count);
}

function send(game: Game, move: Send): void {
  const split = game.specials.indexOf(SPLIT);
  slide(game, split, move.neighbor, move.color, game.sources[split][move.color]);
  if (!total(game.sources[split])) game.phase = "draft";
}

/** A piece of the seat to move falls. Says whether the shield catches it. */
function catches(game: Game, piece: number): boolean {
  if (game.shieldHolder !== game.toMove || game.onShield !== NONE) return false;
  game.onShield = piece;
  return true;
}

function take(game: Game, move: Take): void {
  const board = game.boards[game.toMove];
  const source = game.sources[move.source];
  const taken = source[move.color];
  source[move.color] = 0;
  const kind = game.specials[move.source];
  const restTo = kind === KEEP || kind === SPLIT ? move.source : CENTER;
  if (kind === SPLIT && total(source)) game.phase = "split";
  if (kind === SHIELD) game.shieldHolder = game.toMove;
  for (let color = 0; color < 5; color++) {
    const count = source[color];
    source[color] = 0;
    game.holders[color] &= ~(1 << move.source);
    addTiles(game, restTo, color, count);
  }
  if (game.markerInCenter && move.source === CENTER) {
    game.markerInCenter = false;
    game.starter = game.toMove;
    if (!catches(game, MARKER)) board.floorSpaces = Math.min(board.floorSpaces + 1, 7);
  }
  const placed = Math.min(taken, room(board, move.line));
  if (placed) setLine(board, move.line, move.color, board.lineCount[move.line] + placed);
  drop(game, move.color, taken - placed);
}

function drop(game: Game, color: number, falling: number): void {
  const isCaught = game.shieldHolder === game.toMove && falling > 0 && catches(game, color);
  const count = isCaught ? falling - 1 : falling;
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
  board.score += points(game.rules.layout, board, line, column);
  setWall(board, line, column, color);
  setLine(board, line, 0, 0);
  discard(game, color, line);
}

/** Tiles each wall from `toMove` on. It stops at each choice of a column. */
function tileWalls(game: Game): void {
  do {
    const board = game.boards[game.toMove];
    for (let line = 0; line < 5; line++) {
      if (room(board, line)) continue;
      const columns = openColumns(game, line);
      if (!columns) {
        drop(game, board.lineColor[line], line + 1);
        setLine(board, line, 0, 0);
      } else if (game.rules.layout.choosesColumns) {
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
    board.score = Math.max(0, board.score - game.rules.layout.floorCosts[board.floorSpaces]);
    board.floorSpaces = 0;
    for (let color = 0; color < 5; color++) discard(game, color, board.floor[color]);
    board.floor = zeros();
    if (!game.rules.unfinishedReturn) continue;
    for (let line = 0; line < 5; line++) {
      discard(game, board.lineColor[line], board.lineCount[line]);
      setLine(board, line, 0, 0);
    }
  }
  if (game.onShield !== NONE && game.onShield !== MARKER) discard(game, game.onShield, 1);
  game.specials = NO_SPECIALS;
  game.shieldHolder = NONE;
  game.onShield = NONE;
  game.markerInCenter = true;
  const noTiles = total(game.bag) + total(game.lid) === 0;
  if (hasCompleteRow(game) || noTiles || game.round >= game.rules.maxRounds) {
    game.phase = "over";
    for (const board of game.boards) board.score += bonus(game.rules.layout, board);
  } else {
    game.phase = "deal";
    game.round++;
  }
}
