// Moves and positions as text, the way every azul command writes them.
import { addTiles, CENTER, factories, newGame, setLine, setWall, total } from "./game.js";
import type { Board, Game, Move, Rules, Tiles } from "./types.js";

const COLORS = [..."BYRKW"];

export function notation(move: Move): string {
  if (move.kind === "placement") return `${move.line + 1}@${move.column + 1}`;
  return "123456789C"[move.source] + COLORS[move.color] + "12345F"[move.line];
}

function readTiles(text: string): Tiles {
  return COLORS.map((letter) => text.split(letter).length - 1);
}

export function readRules(text: string): Rules {
  const house = text.startsWith("house");
  return {
    discardsToBag: house ? !text.includes("=lid") : text.includes("=bag"),
    unfinishedReturn: house ? !text.includes("=keep") : text.includes("=return"),
    floorForced: house ? !text.includes("=free") : text.includes("=forced"),
    gray: text.includes("=gray"),
    maxRounds: Number(text.split("max_rounds=")[1] ?? 100),
  };
}

function readBoard(text: string, board: Board): void {
  const [score, lines, wall, floor] = text.split(":");
  board.score = Number(score);
  for (const [space, letter] of [...wall.replaceAll("/", "")].entries()) {
    if (letter !== ".") setWall(board, Math.floor(space / 5), space % 5, COLORS.indexOf(letter));
  }
  for (const [line, tiles] of lines.split("/").entries()) {
    setLine(board, line, Math.max(COLORS.indexOf(tiles[0]), 0), total(readTiles(tiles)));
  }
  board.floor = readTiles(floor);
  board.floorSpaces = floor === "-" ? 0 : Math.min(floor.length, 7);
}

export function readPosition(text: string): Game {
  const [, rules, round, phase, toMove, starter, table, center, bag, lid, ...boards] =
    text.split(" ");
  if (phase !== "deal" && phase !== "draft" && phase !== "tiling" && phase !== "over") {
    throw new Error(`not a position: ${text}`);
  }
  const game = newGame(boards.length, readRules(rules));
  game.round = Number(round);
  game.phase = phase;
  game.toMove = Number(toMove) - 1;
  game.starter = Number(starter) - 1;
  const sources = table.split("/");
  sources[CENTER] = center;
  sources.forEach((tiles, source) => {
    for (const [color, count] of readTiles(tiles).entries()) addTiles(game, source, color, count);
  });
  game.markerInCenter = center.startsWith("*");
  game.bag = bag.split(",").map(Number);
  game.lid = lid.split(",").map(Number);
  for (const [seat, board] of boards.entries()) readBoard(board, game.boards[seat]);
  return game;
}

function writeTiles(tiles: Tiles, marker: boolean): string {
  const letters = COLORS.map((letter, color) => letter.repeat(tiles[color])).join("");
  return marker ? `*${letters}` : letters || "-";
}

/** The nearer preset, and then each option that differs from it. */
function writeRules(rules: Rules): string {
  const { discardsToBag, unfinishedReturn, floorForced } = rules;
  const house = [discardsToBag, unfinishedReturn, floorForced].filter(Boolean).length >= 2;
  const parts = [house ? "house" : "official"];
  if (discardsToBag !== house) parts.push(house ? "discards=lid" : "discards=bag");
  if (unfinishedReturn !== house) parts.push(house ? "unfinished=keep" : "unfinished=return");
  if (floorForced !== house) parts.push(house ? "floor=free" : "floor=forced");
  if (rules.gray) parts.push("wall=gray");
  if (rules.maxRounds !== 100) parts.push(`max_rounds=${rules.maxRounds}`);
  return parts.join(",");
}

function writeBoard(board: Board, marker: boolean): string {
  const lines = board.lineCount.map(
    (count, at) => COLORS[board.lineColor[at]].repeat(count) || "-",
  );
  const spaces = board.wall.map((color) => COLORS[color] ?? ".").join("");
  const wall = [0, 5, 10, 15, 20].map((start) => spaces.slice(start, start + 5));
  return [board.score, lines.join("/"), wall.join("/"), writeTiles(board.floor, marker)].join(":");
}

/** Give the result to `azul analyze` or `azul ask`, to see where your search has got to. */
export function writePosition(game: Game): string {
  const table = game.sources.slice(0, factories(game)).map((tiles) => writeTiles(tiles, false));
  const holder = game.markerInCenter ? -1 : game.starter;
  return [
    "azul1",
    writeRules(game.rules),
    game.round,
    game.phase,
    game.toMove + 1,
    game.starter + 1,
    table.join("/"),
    writeTiles(game.sources[CENTER], game.markerInCenter),
    game.bag.join(","),
    game.lid.join(","),
    ...game.boards.map((board, seat) => writeBoard(board, seat === holder)),
  ].join(" ");
}
