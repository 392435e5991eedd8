// Is the simulator right (--vectors), and how fast is it (--bench)?
import { createInterface } from "node:readline";
import {
  copy,
  deal,
  hasCompleteRow,
  legalMoves,
  NO_SPECIALS,
  NONE,
  newGame,
  newRandom,
  play,
  playout,
  randomMove,
  setUp,
  total,
  USUAL_LAYOUT,
  winners,
} from "./game.js";
import {
  COLORS,
  notation,
  readLayout,
  readPosition,
  readRules,
  readSource,
  writeFactories,
  writePosition,
} from "./notation.js";
import type { Game, Move, Vector } from "./types.js";

const random = newRandom(1n);

function expect(what: string, found: unknown, right: unknown): void {
  if (`${found}` !== `${right}`) {
    throw new Error(`${what}\n  found    ${found}\n  expected ${right}`);
  }
}

function after(game: Game, move: Move): Game {
  const next = copy(game);
  play(next, move);
  return next;
}

function sequences(game: Game, length: number): number {
  const moves = legalMoves(game);
  if (length === 1) return moves.length;
  return moves.reduce((count, move) => count + sequences(after(game, move), length - 1), 0);
}

/**
 * What all deals have in common: each factory's size, and the position with tiles put back. With
 * special factories, only their number and the sum of bag and lid are the same each time.
 */
function undealt(game: Game): string {
  let sizes = game.sources.map(total);
  for (const tiles of game.sources) {
    game.bag = game.bag.map((count, color) => count + tiles[color]);
    tiles.fill(0);
  }
  if (game.rules.specialFactories) {
    sizes = [game.specials.filter(Boolean).length];
    game.bag = game.bag.map((count, color) => count + game.lid[color]);
    game.lid.fill(0);
    game.specials = NO_SPECIALS;
  }
  return `${sizes} ${writePosition(game)}`;
}

function checkDeal(game: Game, vector: Vector): void {
  const right = readPosition(vector.deal?.position ?? "", game.rules.layout);
  const given = copy(game);
  let extraColor = NONE;
  for (const [factory, word] of (vector.deal?.factories ?? []).entries()) {
    const [drawn, extra] = word.split("+");
    readSource(given, factory, drawn);
    if (extra) extraColor = COLORS.indexOf(extra);
  }
  setUp(given, extraColor);
  expect("the factories after a deal", writeFactories(given), writeFactories(right));
  deal(game, random);
  expect("a deal", undealt(game), undealt(right));
}

function checkMoves(game: Game, vector: Vector): void {
  const moves = legalMoves(game);
  const right = vector.moves.map((entry) => entry.move);
  expect("the legal moves", moves.map(notation), right);
  for (const [i, move] of moves.entries()) {
    expect(`after ${right[i]}`, writePosition(after(game, move)), vector.moves[i].position);
    const drawn = notation(randomMove(game, random));
    if (!right.includes(drawn)) expect("a random move", drawn, right);
  }
}

function checkResult(game: Game, vector: Vector): void {
  const scores = game.boards.map((board) => board.score);
  expect("the scores", scores, vector.result?.scores);
  expect("the winners", winners(game), vector.result?.winners);
  const otherwise = total(game.bag) + total(game.lid) ? "round_limit" : "no_tiles";
  expect("the ending", hasCompleteRow(game) ? "row_completed" : otherwise, vector.result?.ending);
}

function checkVector(vector: Vector): void {
  const game = readPosition(vector.position, readLayout(vector.layout));
  expect("the position", writePosition(game), vector.position);
  checkMoves(game, vector);
  for (const [i, count] of vector.counts.entries()) {
    expect(`the sequences of length ${i + 1}`, sequences(game, i + 1), count);
  }
  if (game.phase === "over") checkResult(game, vector);
  if (game.phase === "deal") checkDeal(game, vector);
}

/** Reads the lines of `azul vectors`, and exits at the first that differs. */
export async function checkVectors() {
  let checked = 0;
  for await (const line of createInterface({ input: process.stdin })) {
    if (!line.trim()) continue;
    checked++;
    try {
      checkVector(JSON.parse(line.trim()));
    } catch (error) {
      console.error(`Vector ${checked} differs: ${error}\n  in ${line.split('"moves"')[0]}`);
      process.exit(1);
    }
  }
  console.log(`${checked} vectors agree`);
}

export function bench(games: number): void {
  const start = newGame(2, readRules("official", USUAL_LAYOUT));
  let moves = 0;
  let points = 0;
  const began = performance.now();
  for (let i = 0; i < games; i++) {
    const game = copy(start);
    moves += playout(game, random);
    points += game.boards[0].score + game.boards[1].score;
  }
  const figures = {
    moves_per_s: Math.round((moves * 1000) / (performance.now() - began)),
    mean_moves: moves / games,
    mean_score: points / games / 2,
  };
  console.log(JSON.stringify(figures));
}
