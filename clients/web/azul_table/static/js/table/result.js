// Shows how a match came out.

import { t } from "../text/language.js";
import { h } from "../ui/dom.js";
import { badge } from "./board.js";
import { frieze } from "./tile.js";

/** @param {import("./table.js").Table} table @param {Azul.Result} result @param {HTMLElement[]} actions */
export function showResult(table, { ending, scores, winners, ranks, forfeits }, ...actions) {
  const title = winners.length ? t.wins(winners.map((seat) => table.nameOf(seat))) : t.calledOff;
  const why =
    t.endings[ending] ??
    forfeits.map(({ seat, reason }) => t.forfeits(table.nameOf(seat), reason)).join(" · ");
  const standings = [...ranks.keys()]
    .sort((a, b) => ranks[a] - ranks[b])
    .map((seat) =>
      h(
        "li",
        { class: winners.includes(seat) && "winner" },
        badge(seat),
        h("span", { class: "name" }, table.nameOf(seat)),
        h("b", {}, scores[seat]),
      ),
    );
  table.spotlight();
  if (winners.length) table.enlarge(winners[0]);
  table.say(t.gameOver, why);
  table.overlay.replaceChildren(
    frieze(),
    h("h2", {}, title),
    h("ol", { class: "standings" }, standings),
  );
  if (actions.length) table.overlay.append(h("div", { class: "row" }, actions));
}
