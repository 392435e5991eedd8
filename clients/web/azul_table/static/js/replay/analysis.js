// Sets a move that was played beside the best moves of its position.

import { tile } from "../table/tile.js";
import { describeSource, describeTarget, isolate } from "../text/describe.js";
import { t } from "../text/language.js";
import { h } from "../ui/dom.js";

const SHOWN = 3;
const MISTAKE_POINTS = 3;
const SIGNED = new Intl.NumberFormat("en", {
  signDisplay: "exceptZero",
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
});

/** Whether the move is known to give up several points.
 * @param {Azul.Moved} moved @param {Azul.Candidate[]} candidates Best first. */
export function isMistake({ notation }, candidates) {
  // A move that is not listed is no better than the last one that is.
  const bound =
    candidates.find((candidate) => candidate.notation === notation) ?? candidates.at(-1);
  return bound !== undefined && candidates[0].value - bound.value >= MISTAKE_POINTS;
}

/** @param {Azul.Moved} moved @param {Azul.Candidate[]} candidates Best first, and at least one. */
export function drawAnalysis({ notation }, candidates) {
  const played = candidates.find((candidate) => candidate.notation === notation);
  const loss = played && (candidates[0].value - played.value).toFixed(1);
  const verdict = !loss ? t.notAmongBest : loss === "0.0" ? t.bestMove : t.behindBest(loss);
  const rows = candidates
    .filter((candidate, rank) => rank < SHOWN || candidate === played)
    .map((candidate) => {
      const { take, place } = candidate.move;
      const [from, to] = take
        ? [describeSource(take), describeTarget(take)]
        : [t.line(place?.line ?? 0), t.column(place?.column ?? 0)];
      const value = SIGNED.format(candidate.value).replace("-", "−");
      return h(
        "li",
        { class: candidate === played && "played", title: candidate.notation },
        take && [tile(take.color), h("span", { class: "unseen" }, t.color(take.color))],
        h("span", { class: "name" }, `${from} ${t.direction === "rtl" ? "←" : "→"} ${to}`),
        h("span", {}, isolate(value)),
      );
    });
  return [h("p", { class: "muted" }, verdict), h("ol", {}, rows)];
}
