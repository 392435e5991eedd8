// A summary of each round's scoring, to read at leisure. Every figure is from the server's events.

import { clauses, describeBonus, describeFloor, describeRuns } from "../text/describe.js";
import { t } from "../text/language.js";
import { openDialog } from "../ui/controls.js";
import { all, h } from "../ui/dom.js";
import { badge, drawWall } from "./board.js";
import { tile } from "./tile.js";

/** @typedef {import("./table.js").Table} Table */

/**
 * A round that has been scored. The last one's steps include the bonuses.
 * @typedef {{number: number, before: number[], steps: Azul.ScoringStep[], boards: Azul.Board[]}} Round
 */

/** @param {Azul.GameState} start @param {Azul.Frame[]} frames Those that stand, from the first. */
export function roundsOf(start, frames) {
  /** @type {Round[]} */
  const rounds = [];
  /** @type {Azul.ScoringStep[]} Where players choose columns, a round's scoring takes several moves. */
  let steps = [];
  for (const { event, state } of frames) {
    steps.push(...(event.moved?.effect.scoring ?? []));
    const ended = steps.find((step) => step.roundEnded)?.roundEnded;
    if (!ended) continue;
    const before = (rounds.at(-1) ?? start).boards.map((board) => board.score);
    rounds.push({ number: ended.round, before, steps, boards: state.boards });
    steps = [];
  }
  return rounds;
}

/** A round in one line. @param {Table} table @param {Round} round */
export function describeRound(table, { number, before, boards }) {
  const scores = boards.map(({ score }, seat) =>
    t.scoreChange(table.nameOf(seat), before[seat], score),
  );
  return clauses(t.roundScored(number), ...scores);
}

/** Opens the summaries, with the latest first and unfolded. @param {Table} table @param {Round[]} rounds */
export function openRounds(table, rounds) {
  const parts = rounds.toReversed().map((round, index) =>
    h(
      "details",
      { open: index === 0 },
      h("summary", {}, describeRound(table, round)),
      round.boards.map((_, seat) => drawSeat(table, round, seat)),
    ),
  );
  openDialog(t.scoring, h("div", { class: "rounds stack" }, parts));
}

/** @param {number} points */
export function gain(points) {
  return points < 0 ? `−${-points}` : `+${points}`;
}

/** A seat's wall with the new tiles marked, beside the reason for each point.
 * @param {Table} table @param {Round} round @param {number} seat */
function drawSeat(table, { before, steps, boards }, seat) {
  const wall = drawWall(boards[seat].wall, table.layout);
  const rows = [];
  let score = before[seat];
  for (const { wallTiled, lineDropped, lineReturned, floorScored, bonusScored } of steps) {
    if (wallTiled?.seat === seat) {
      const { line, column, color, points } = wallTiled;
      all(wall.children[line - 1], ".space")[column - 1].classList.add("counted");
      rows.push(row(t.line(line), points, color, describeRuns(wallTiled, table.layout)));
      score = wallTiled.score;
    } else if (lineDropped?.seat === seat) {
      rows.push(row(t.lineDropped(lineDropped.line), undefined, lineDropped.color));
    } else if (lineReturned?.seat === seat) {
      rows.push(row(t.lineReturned(lineReturned.line), undefined, lineReturned.color));
    } else if (floorScored?.seat === seat && floorScored.spaces) {
      const reason = describeFloor(floorScored, score, table.layout);
      rows.push(row(t.floor, floorScored.score - score, undefined, reason));
    } else if (bonusScored?.seat === seat) {
      rows.push(row(describeBonus(bonusScored), bonusScored.points));
    }
  }
  const change = t.scoreChange(table.nameOf(seat), before[seat], boards[seat].score);
  return h(
    "section",
    {},
    h("h3", {}, badge(seat), change),
    h("div", { dir: "ltr" }, wall),
    h("ul", {}, rows.length ? rows : row(t.nothingScored)),
  );
}

/** @param {string} what @param {number} [points] @param {Azul.Color} [color] @param {string} [reason] */
function row(what, points, color, reason) {
  const look = { dir: "ltr", class: (points ?? 0) < 0 && "problem" };
  return h(
    "li",
    {},
    color ? tile(color) : h("span"),
    h("p", {}, what, reason && h("small", { class: "muted" }, reason)),
    points !== undefined && h("b", look, gain(points)),
  );
}
