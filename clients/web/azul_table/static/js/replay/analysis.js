// Shows the server's review of each move. The verdicts are the server's: nothing here judges a move.

import { tile } from "../table/tile.js";
import { describeChance, describeSource, describeTarget, isolate } from "../text/describe.js";
import { t } from "../text/language.js";
import { h } from "../ui/dom.js";

const SIGNED = new Intl.NumberFormat("en", {
  signDisplay: "exceptZero",
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
});

/** @param {Azul.Review | undefined} review */
export function isMistake(review) {
  return review?.verdict === "VERDICT_MISTAKE" || review?.verdict === "VERDICT_DECISIVE";
}

/** @param {Azul.Review} review */
export function describeVerdict({ verdict, loss = 0 }) {
  return t.verdicts[verdict](loss.toFixed(1));
}

/** @param {number} points */
export function signed(points) {
  const text = Math.abs(points) < 1e7 ? SIGNED.format(points) : points.toExponential(1);
  return isolate(text.replace("-", "−"));
}

/**
 * The best moves beside the one that was played, each a button.
 * @param {Azul.Move} played @param {Azul.Review} review
 * @param {(move: Azul.Move, rank: number) => unknown} show
 */
export function drawCandidates(played, review, show) {
  const rows = review.candidates.map(({ move, value, winChance }, rank) => {
    // Of two like factories the review names one, which need not be the one that was used.
    const shown = rank === review.played ? played : move;
    const color = (shown.take ?? shown.send)?.color;
    const chance = describeChance(winChance);
    return h(
      "li",
      { class: rank === review.played && "played" },
      h(
        "button",
        {
          type: "button",
          "data-focus": `candidate ${rank}`,
          onclick: () => show(shown, rank),
        },
        color && [tile(color), h("span", { class: "unseen" }, t.color(color))],
        h("span", { class: "what" }, describeWay(shown)),
        h("span", { title: t.expectedLead }, signed(value)),
        chance && h("span", { class: "chance", title: t.chanceToWin(chance) }, chance),
      ),
    );
  });
  const hasChances = review.candidates[0].winChance !== undefined;
  return [
    h("ol", { class: "candidates" }, rows),
    h("p", { class: "muted" }, hasChances ? t.leadAndChance : t.expectedLead),
  ];
}

/** From where to where. @param {Azul.Move} move */
function describeWay({ take, place, send }) {
  if (take) return t.fromTo(describeSource(take), describeTarget(take));
  if (place) return t.fromTo(t.line(place.line), t.column(place.column));
  return t.fromTo(t.leftovers, describeSource(send ?? {}));
}

/** What a move did to the chance of winning, if that fell. @param {Azul.Review} review */
export function describeSwing({ candidates, played = -1 }) {
  const [best, made] = [candidates[0]?.winChance, candidates[played]?.winChance];
  if (best === undefined || made === undefined || best - made < 0.01) return "";
  return t.fromTo(describeChance(best), describeChance(made));
}

/** The steps of the mistakes: first those that decided the game, and then by the points lost.
 * @param {import("./steps.js").Step[]} steps @param {Azul.Review[]} reviews */
export function mistakesOf(steps, reviews) {
  const review = (/** @type {number} */ step) => reviews[steps[step].move ?? -1];
  const decides = (/** @type {number} */ step) =>
    Number(review(step).verdict === "VERDICT_DECISIVE");
  return [...steps.keys()]
    .filter((step) => isMistake(review(step)))
    .sort((a, b) => decides(b) - decides(a) || (review(b).loss ?? 0) - (review(a).loss ?? 0));
}
