// Shows what a bot said about its own moves: its value, its note and what it printed.

import { clauses, isolate } from "../text/describe.js";
import { t } from "../text/language.js";
import { nameTag, openDialog } from "../ui/controls.js";
import { h, svg } from "../ui/dom.js";
import { signed } from "./analysis.js";
import { drawPrinted, gistOf } from "./printed.js";

/**
 * `turn` counts the moves made before it. It is -1 during start-up, and the number of moves in the
 * game after the last one.
 * @typedef {object} Thought
 * @property {number} seat @property {number} turn @property {number | null} value
 * @property {string} note @property {string} stderr
 * @property {string} [failure] Why the turn was forfeited or warned.
 */

/** @typedef {import("./steps.js").Step} Step */

/** The thoughts that belong beside a step. @param {Thought[]} thoughts @param {Step[]} steps @param {number} step */
export function thoughtsAt(thoughts, steps, step) {
  const { move, event } = steps[step];
  const made = steps.slice(0, step).filter((earlier) => earlier.event.moved).length;
  return thoughts.filter(({ seat, turn }) => {
    if (turn < 0) return step === 0 || (made === 0 && event.forfeited?.seat === seat);
    if (move !== undefined) return turn === move;
    // What a bot printed as it failed belongs to its forfeit too.
    return (
      turn === made &&
      ((event.forfeited ?? event.warned)?.seat === seat || step === steps.length - 1)
    );
  });
}

/** A record doesn't say why a seat forfeited or was warned, but its bot's log does.
 * @param {Step[]} steps @param {Thought[]} thoughts */
export function addFailures(steps, thoughts) {
  steps.forEach(({ event }, step) => {
    const failed = event.forfeited ?? event.warned;
    if (!failed) return;
    const told = thoughtsAt(thoughts, steps, step).find(
      (it) => it.seat === failed.seat && it.failure,
    );
    failed.detail = told?.failure ?? failed.detail;
  });
}

/** Whether a bot said anything itself. @param {Thought} thought */
export function isSpoken({ value, note, stderr }) {
  return Boolean(typeof value === "number" || note || stderr);
}

/** @param {Thought} thought @param {string} name */
export function drawThought({ turn, value, note, stderr }, name) {
  // All of this is a stranger's text, in any direction, and must stay inside its box.
  return h(
    "div",
    { class: "thought" },
    h("b", {}, turn < 0 ? t.atStartUp(name) : name),
    typeof value === "number" && h("p", {}, t.ownValue(signed(value))),
    note && h("p", { class: "note-text", dir: "auto" }, note),
    drawPrinted(stderr),
  );
}

/** A thought's beginning, as a button that opens all of it. @param {Thought} thought @param {string} name */
export function drawBrief(thought, name) {
  const { value, note, stderr } = thought;
  const onclick = () => openDialog(t.botsThoughts, drawThought(thought, name));
  return h(
    "button",
    { type: "button", "data-focus": "brief", onclick },
    h("b", {}, clauses(name, typeof value === "number" && signed(value))),
    " ",
    h("bdi", {}, (note || gistOf(stderr)).slice(0, 200)),
  );
}

/**
 * Plots the lead that a bot expected at each of its moves, against the analyst's for the same moves.
 * @param {number} seat @param {string} name @param {Thought[]} thoughts
 * @param {Azul.Review[]} reviews @param {Step[]} steps @param {number} step Where the cursor stands.
 */
export function drawValues(seat, name, thoughts, reviews, steps, step) {
  const own = new Map(thoughts.filter((it) => it.seat === seat).map((it) => [it.turn, it.value]));
  const theirs = (/** @type {number} */ move) =>
    reviews[move]?.candidates[reviews[move].played ?? -1]?.value;
  /** @param {(move: number) => number | null | undefined} valueAt */
  const series = (valueAt) =>
    steps.flatMap(({ move, event }, at) => {
      const value = move !== undefined && event.moved?.seat === seat ? valueAt(move) : undefined;
      return typeof value === "number" ? [{ at, value }] : [];
    });
  const [bot, analyst] = [series((move) => own.get(move)), series(theirs)];
  if (!bot.length) return false;

  const top = scaleFor([...bot, ...analyst].map(({ value }) => Math.abs(value)));
  const x = (/** @type {number} */ at) => (100 * at) / Math.max(1, steps.length - 1);
  const y = (/** @type {number} */ value) => 50 - 46 * Math.max(-1, Math.min(1, value / top));
  /** @param {string} look @param {{at: number, value: number}[]} values */
  const line = (look, values) =>
    svg("polyline", {
      class: look,
      points: values.map(({ at, value }) => `${x(at)},${y(value)}`).join(" "),
    });
  const plot = svg(
    "svg",
    { class: "chart", role: "img", "aria-label": t.valuesOf(isolate(name)) },
    svg("line", { x1: 0, x2: "100%", y1: "50%", y2: "50%" }),
    svg("text", { x: 2, y: 10 }, `+${top}`),
    svg("text", { x: 2, y: "100%" }, `−${top}`),
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      line("analyst", analyst),
      line("own", bot),
    ),
    bot.map(({ at, value }) =>
      svg("circle", {
        class: Math.abs(value) > top ? "own beyond" : "own",
        r: 2,
        cx: `${x(at)}%`,
        cy: `${y(value)}%`,
      }),
    ),
    svg("line", { class: "cursor", x1: `${x(step)}%`, x2: `${x(step)}%`, y1: 0, y2: "100%" }),
  );
  const legend = h(
    "figcaption",
    {},
    h("span", { class: "own" }, nameTag(name)),
    analyst.length > 0 && h("span", { class: "analyst" }, t.analyst),
  );
  return h(
    "figure",
    { class: "values", "data-seat": seat },
    h("div", { dir: "ltr" }, plot),
    legend,
  );
}

/** The largest size that the plot shows. One far beyond the usual, such as a search's mark for a
 * sure win, stands at the edge instead of flattening the rest. @param {number[]} sizes */
function scaleFor(sizes) {
  const median = sizes.toSorted((a, b) => a - b)[Math.floor((sizes.length - 1) / 2)];
  return Math.ceil(Math.max(1, ...sizes.filter((size) => size <= Math.max(50, 10 * median))));
}
