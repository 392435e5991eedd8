// Moves and positions as text, the way every azul command writes them.
import { addTiles, CENTER, factories, MARKER, newGame, setLine, setWall, total } from "./game.js";
import type { Board, Game, Layout, LayoutMessage, Move, Rules, Tiles } from "./types.js";

export const COLORS = [..."BYRKW"];
const COLOR_NAMES = ["COLOR_BLUE", "COLOR_YELLOW", "COLOR_RED", "COLOR_BLACK", "COLOR_WHITE"];
const SPECIALS = ["", "extra:", ...COLORS.map((it) => `pull_${it}:`), "keep:", "split:", "shield:"];
const ON_SHIELD = "-BYRKW*"; // from NONE to MARKER

export function notation(move: Move): string {
  if (move.kind === "placement") return `${move.line + 1}@${move.column + 1}`;
  if (move.kind === "send") return `${COLORS[move.color]}>${move.neighbor + 1}`;
  return "123456789C"[move.source] + COLORS[move.color] + "12345F"[move.line];
}

function readTiles(text: string): Tiles {
  return COLORS.map((letter) => text.split(letter).length - 1);
}

export function readLayout(message: LayoutMessage): Layout {
  const columns = Array.from({ length: 25 }, () => 0);
  for (const [space, printed] of message.wall.flatMap((row) => row.spaces).entries()) {
    for (const [color, name] of COLOR_NAMES.entries()) {
      const allows = printed === name || printed === "COLOR_UNSPECIFIED";
      if (allows) columns[space - (space % 5) + color] |= 1 << (space % 5);
    }
  }
  const multipliers = columns.map(() => 1);
  for (const it of message.multipliers) multipliers[(it.row - 1) * 5 + it.column - 1] = it.factor;
  const floorCosts = [0];
  for (const cost of message.floorCosts) floorCosts.push(floorCosts[floorCosts.length - 1] + cost);
  const { bonuses, choosesColumns } = message;
  return { columns, multipliers, floorCosts, bonuses, choosesColumns };
}

export function readRules(text: string, layout: Layout): Rules {
  const house = text.startsWith("house");
  return {
    discardsToBag: house ? !text.includes("=lid") : text.includes("=bag"),
    unfinishedReturn: house ? !text.includes("=keep") : text.includes("=return"),
    floorForced: house ? !text.includes("=free") : text.includes("=forced"),
    specialFactories: text.includes("=special"),
    maxRounds: Number(text.split("max_rounds=")[1] ?? 100),
    layout,
    text,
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

/** A factory as in `keep:BBY`, or the center. */
export function readSource(game: Game, source: number, text: string): void {
  const label = text.slice(0, text.indexOf(":") + 1);
  game.specials = game.specials.map((kind, at) => (at === source ? SPECIALS.indexOf(label) : kind));
  for (const [color, count] of readTiles(text.slice(label.length)).entries()) {
    addTiles(game, source, color, count);
  }
}

export function readPosition(text: string, layout: Layout): Game {
  const [, rules, round, phase, toMove, starter, table, center, bag, lid, ...boards] =
    text.split(" ");
  if (
    phase !== "deal" &&
    phase !== "draft" &&
    phase !== "split" &&
    phase !== "tiling" &&
    phase !== "over"
  ) {
    throw new Error(`not a position: ${text}`);
  }
  const game = newGame(boards.length, readRules(rules, layout));
  game.round = Number(round);
  game.phase = phase;
  game.toMove = Number(toMove) - 1;
  game.starter = Number(starter) - 1;
  for (const [factory, tiles] of table.split("/").entries()) readSource(game, factory, tiles);
  readSource(game, CENTER, center);
  game.markerInCenter = center.startsWith("*");
  game.bag = bag.split(",").map(Number);
  game.lid = lid.split(",").map(Number);
  for (const [seat, board] of boards.entries()) readBoard(board, game.boards[seat]);
  game.shieldHolder = boards.findIndex((board) => board.includes(":shield="));
  game.onShield = ON_SHIELD.indexOf(boards[game.shieldHolder]?.at(-1) ?? "-") - 1;
  return game;
}

function writeTiles(tiles: Tiles, marker: boolean): string {
  const letters = COLORS.map((letter, color) => letter.repeat(tiles[color])).join("");
  return marker ? `*${letters}` : letters || "-";
}

export function writeFactories(game: Game): string {
  return game.sources
    .slice(0, factories(game))
    .map((tiles, at) => SPECIALS[game.specials[at]] + writeTiles(tiles, false))
    .join("/");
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
  const holder = game.markerInCenter || game.onShield === MARKER ? -1 : game.starter;
  const boards = game.boards.map((board, seat) => writeBoard(board, seat === holder));
  if (game.shieldHolder >= 0)
    boards[game.shieldHolder] += `:shield=${ON_SHIELD[game.onShield + 1]}`;
  return [
    "azul1",
    game.rules.text,
    game.round,
    game.phase,
    game.toMove + 1,
    game.starter + 1,
    writeFactories(game),
    writeTiles(game.sources[CENTER], game.markerInCenter),
    game.bag.join(","),
    game.lid.join(","),
    ...boards,
  ].join(" ");
}
