// Lists the server's matches, and keeps the list fresh.

import { call, pause } from "../api/client.js";
import { seatsHere } from "../api/seats.js";
import { tile } from "../table/tile.js";
import { clauses, describeRules, isolate } from "../text/describe.js";
import { t } from "../text/language.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";

const PAGE_SIZE = 20;

/** @type {Record<string, Azul.Color>} */
const STATUS_TILES = {
  MATCH_STATUS_WAITING: "COLOR_YELLOW",
  MATCH_STATUS_RUNNING: "COLOR_BLUE",
  MATCH_STATUS_OVER: "COLOR_WHITE",
};

/** Runs until the signal ends it. @param {HTMLElement} list @param {AbortSignal} signal */
export async function listMatches(list, signal) {
  let pages = 1;
  let drawn = "";

  async function refresh() {
    const matches = [];
    let pageToken = "";
    for (let page = 0; page < pages && (pageToken || !page); page++) {
      const reply = await call(
        "MatchService/ListMatches",
        { pageSize: PAGE_SIZE, pageToken },
        signal,
      );
      matches.push(...reply.matches);
      pageToken = reply.nextPageToken;
    }
    const rows = matches.map(matchRow);
    if (!rows.length) rows.push(h("li", { class: "none" }, t.noMatches));
    if (pageToken)
      rows.push(
        h(
          "li",
          {},
          button(t.olderMatches, () => (pages++, refresh()), { look: "quiet" }),
        ),
      );
    // Redrawing takes the keyboard's focus away, so it is done only for a change that shows.
    const text = rows.map((row) => row.textContent).join();
    if (text !== drawn) list.replaceChildren(...rows);
    drawn = text;
  }

  while (!signal.aborted) {
    if (!document.hidden || !drawn) await refresh();
    await pause(3000);
  }
}

/** @param {Azul.Match} match */
function matchRow({ id, status, seats, rules, result, createTime }) {
  const names = seats.map(({ name }) => isolate(name || t.openSeat)).join(" · ");
  const when =
    createTime &&
    new Date(createTime).toLocaleString(t.code, {
      month: "short",
      day: "numeric",
      hour: "numeric",
      minute: "2-digit",
    });
  const outcome = result?.winners.length ? result.scores.join(" : ") : t.statuses[status];
  const verb = result
    ? t.replay
    : seatsHere(id).length
      ? t.resume
      : status === "MATCH_STATUS_WAITING"
        ? t.join
        : t.watch;
  return h(
    "li",
    {},
    h(
      "a",
      { href: `#/${result ? "replay" : "match"}/${id}` },
      tile(STATUS_TILES[status]),
      h(
        "span",
        { class: "about" },
        h("span", { class: "name" }, names),
        h("small", {}, clauses(outcome, describeRules(rules), when)),
      ),
      h("span", { class: "verb" }, verb),
    ),
  );
}
