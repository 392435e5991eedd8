// Shows how a match came out.

import { describeWinners } from "../text/describe.js";
import { t } from "../text/language.js";
import { h, redraw } from "../ui/dom.js";
import { frieze } from "./tile.js";

/** @typedef {import("./table.js").Table} Table */

/** @param {Table} table @param {Azul.Result} result @param {HTMLElement[]} extras Shown below it. */
export function showResult(table, result, ...extras) {
  const { ending, winners, ranks, forfeits, detail } = result;
  // The last forfeit is the one that ended the game. The standings explain the others.
  const last = ranks.length ? forfeits.at(-1) : undefined;
  const why = t.endings[ending] ?? (last ? t.forfeits(table.nameOf(last.seat), last.reason) : "");
  // Whoever ends a match may give a reason. The server's stock sentence only repeats the above.
  const stock =
    ending === "ENDING_EXPIRED" || ending === "ENDING_DRAW" || / the match( off)?$/.test(detail);
  const standings = [...ranks.keys()]
    .sort((a, b) => ranks[a] - ranks[b])
    .map((seat) => standing(table, result, seat));
  table.spotlight();
  if (winners.length) table.enlarge(winners[0]);
  table.say(t.gameOver, why);
  redraw(
    table.overlay,
    frieze(),
    h("h2", { tabindex: -1, "data-focus": "result" }, describeWinners(table.seats, result)),
    !stock && detail && h("p", { dir: "auto" }, detail),
    ranks.length > 0 && h("ol", { class: "standings" }, standings),
    extras,
  );
}

/** @param {Table} table @param {Azul.Result} result @param {number} seat */
function standing(table, result, seat) {
  const why = explainPlace(result, seat);
  return h(
    "li",
    { class: result.winners.includes(seat) && "winner", "data-seat": seat },
    h("span", { class: "place" }, t.place(result.ranks[seat])),
    h("span", { class: "who" }, h("span", {}, table.nameOf(seat)), why && h("small", {}, why)),
    h("b", {}, result.scores[seat]),
  );
}

/** Why a seat has its place, where its score doesn't say. @param {Azul.Result} result @param {number} seat */
function explainPlace({ ending, scores, ranks, forfeits }, seat) {
  const forfeitOf = (/** @type {number} */ seat) => forfeits.find((it) => it.seat === seat);
  const forfeit = forfeitOf(seat);
  if (forfeit) return t.lastBecause(forfeit.reason);
  if (ending === "ENDING_DECIDED") return false;
  const wonTie = scores.some(
    (score, other) => score === scores[seat] && ranks[other] > ranks[seat] && !forfeitOf(other),
  );
  return wonTie && t.wonTie;
}
