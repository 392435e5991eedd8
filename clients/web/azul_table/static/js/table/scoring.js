// Shows scoring one step at a time, with its reasons, so that watching teaches the rules.

import { describeBonus, describeFloor, describeRuns, isolate } from "../text/describe.js";
import { t } from "../text/language.js";
import { h } from "../ui/dom.js";
import { gain } from "./rounds.js";
import { tilesIn } from "./tile.js";

/** @typedef {import("./table.js").Table} Table */

/** @type {Azul.Board["lines"][number]} */
const EMPTY_LINE = { color: "COLOR_UNSPECIFIED", count: 0 };
const EMPTY_FLOOR = { floor: [], hasMarker: false, floorSpaces: 0, floorCost: 0 };

/** @param {Table} table @param {Azul.ScoringStep[]} steps */
export async function showScoring(table, steps) {
  if (!steps.length) return;
  table.element.classList.add("scoring");
  await table.motion.wait(400);
  for (const step of steps) {
    if (step.wallTiled) await tileWall(table, step.wallTiled);
    else if (step.lineDropped) await dropLine(table, step.lineDropped);
    else if (step.lineReturned) await returnLine(table, step.lineReturned);
    else if (step.floorScored?.spaces) await payFloor(table, step.floorScored);
    else if (step.bonusScored) await payBonus(table, step.bonusScored);
  }
  table.element.classList.remove("scoring");
  if (table.mine.length) table.enlarge(table.mine[0]);
}

/** @param {Table} table @param {Azul.WallTiled} step */
async function tileWall(table, step) {
  const { seat, line, column, color, points, score } = step;
  const board = turnTo(table, seat, t.tiling(table.nameOf(seat), line));
  const origins = lift(table, board.target({ line }));
  change(table, seat, (drawn) => {
    drawn.lines[line - 1] = EMPTY_LINE;
    drawn.wall[line - 1].spaces[column - 1] = color;
  });
  await table.motion.flyAll(
    origins,
    tilesIn(board.wall()[line - 1][column - 1]),
    table.market.discards,
  );

  change(table, seat, (drawn) => (drawn.score = score));
  const wall = board.wall();
  const run = [
    ...runThrough(wall[line - 1], column - 1),
    ...runThrough(
      wall.map((row) => row[column - 1]),
      line - 1,
    ),
  ];
  table.say(t.tiling(table.nameOf(seat), line), describeRuns(step, table.layout));
  await count(table, run, wall[line - 1][column - 1], points);
}

/** @param {Table} table @param {Azul.LineDropped} step */
async function dropLine(table, { seat, line, color, toFloor, toShield = 0 }) {
  const board = turnTo(table, seat, table.nameOf(seat), t.lineDropped(line));
  const origins = lift(table, board.target({ line }));
  const used = table.state.boards[seat].floorSpaces;
  change(table, seat, (drawn) => {
    drawn.lines[line - 1] = EMPTY_LINE;
    if (toShield) drawn.shield = { tile: color, marker: false };
    drawn.floor.push(...Array(toFloor).fill(color));
    drawn.floorSpaces += toFloor;
    for (const cost of table.layout.floorCosts.slice(used, used + toFloor)) drawn.floorCost += cost;
  });
  const landings = [
    ...board.shielded().slice(0, toShield),
    ...tilesIn(board.target({})).slice(used),
  ];
  await table.motion.flyAll(origins, landings, table.market.discards);
  await table.motion.wait(1200);
}

/** @param {Table} table @param {Azul.LineReturned} step */
async function returnLine(table, { seat, line }) {
  const board = turnTo(table, seat, table.nameOf(seat), t.lineReturned(line));
  const origins = lift(table, board.target({ line }));
  change(table, seat, (drawn) => (drawn.lines[line - 1] = EMPTY_LINE));
  await Promise.all([
    table.motion.flyAll(origins, [], table.market.discards),
    table.motion.wait(900),
  ]);
}

/** @param {Table} table @param {Azul.FloorScored} step */
async function payFloor(table, step) {
  const { seat, spaces, cost, score } = step;
  const reason = describeFloor(step, table.state.boards[seat].score, table.layout);
  const board = turnTo(table, seat, t.floorOf(table.nameOf(seat)), reason);
  change(table, seat, (drawn) => (drawn.score = score));
  const paid = /** @type {HTMLElement[]} */ ([...board.target({}).children].slice(0, spaces));
  await count(table, paid, paid[spaces - 1], -cost);

  const origins = lift(table, board.target({}));
  change(table, seat, (drawn) => Object.assign(drawn, EMPTY_FLOOR));
  const { center, discards } = table.market;
  await Promise.all(
    origins.map((from) => table.motion.fly(from, from.color === "marker" ? center : discards)),
  );
}

/** @param {Table} table @param {Azul.BonusScored} step */
async function payBonus(table, step) {
  const { seat, row, column, color, points, score } = step;
  const board = turnTo(
    table,
    seat,
    t.bonusOf(table.nameOf(seat)),
    `${describeBonus(step)}: ${isolate(`+${points}`)}`,
  );
  change(table, seat, (drawn) => (drawn.score = score));
  const earning = board
    .wall()
    .flatMap((spaces, y) =>
      spaces.filter(
        (space, x) => y + 1 === row || x + 1 === column || (color && tilesIn(space, color).length),
      ),
    );
  await count(table, earning, earning[2], points);
}

/** @param {Table} table @param {number} seat @param {string} headline */
function turnTo(table, seat, headline, detail = "") {
  table.spotlight(seat);
  table.enlarge(seat);
  table.say(headline, detail);
  table.motion.reveal(table.boards[seat].element);
  return table.boards[seat];
}

/** Redraws the table with a change to one board.
 * @param {Table} table @param {number} seat @param {(board: Azul.Board) => unknown} edit */
function change(table, seat, edit) {
  const state = structuredClone(table.state);
  edit(state.boards[seat]);
  table.show(state);
}

/** @param {Table} table @param {HTMLElement} place */
function lift(table, place) {
  return tilesIn(place).map((tile) => table.motion.locate(tile));
}

/** Lights the spaces that count, and says what they come to.
 * @param {Table} table @param {HTMLElement[]} spaces @param {HTMLElement} at @param {number} points */
function count(table, spaces, at, points) {
  for (const space of spaces) space.classList.add("counted");
  at.append(h("span", { class: points < 0 ? "points loss" : "points" }, gain(points)));
  return table.motion.wait(spaces.length > 2 ? 1400 : 900);
}

/** The drawn tiles that touch one another around a space. @param {HTMLElement[]} spaces @param {number} index */
function runThrough(spaces, index) {
  const empty = (/** @type {HTMLElement} */ space) => !tilesIn(space).length;
  const start = spaces.findLastIndex((space, other) => other < index && empty(space)) + 1;
  const end = spaces.findIndex((space, other) => other > index && empty(space));
  return spaces.slice(start, end < 0 ? undefined : end);
}
