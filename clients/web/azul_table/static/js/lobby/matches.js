// The two lists of matches, this browser's own and the server's public ones. Both keep fresh.

import { ApiError, callOnce, pause } from "../api/client.js";
import { readMine } from "../api/mine.js";
import { matchesHere, seatsHere, waitsForUs } from "../api/wallet.js";
import { isRematchAsked } from "../play/rematch.js";
import { tile } from "../table/tile.js";
import {
  clauses,
  describeClock,
  describeError,
  describeOutcome,
  describeRules,
} from "../text/describe.js";
import { t } from "../text/language.js";
import { button, segments } from "../ui/controls.js";
import { h, update } from "../ui/dom.js";
import { nameList } from "./names.js";

const PAGE_SIZE = 20;
const FINISHED_AT_FIRST = 3;
const REFRESH_MILLISECONDS = 3000;

/** @type {Record<string, Azul.Color>} */
const STATUS_TILES = {
  MATCH_STATUS_WAITING: "COLOR_YELLOW",
  MATCH_STATUS_RUNNING: "COLOR_BLUE",
  MATCH_STATUS_OVER: "COLOR_WHITE",
};

/** Those that wait for this browser come first. It is hidden while there is none.
 * @param {AbortSignal} signal */
export function myMatches(signal) {
  const section = h("section", { class: "card mine", hidden: !matchesHere().length });
  let finished = FINISHED_AT_FIRST;
  const urgency = (/** @type {Azul.Match} */ match) => (isDue(match) ? 2 : match.result ? 0 : 1);

  const list = freshList(signal, async () => {
    const { matches, more } = await readMine(finished, signal);
    section.hidden = !matches.length;
    matches.sort(
      (a, b) => urgency(b) - urgency(a) || (b.createTime ?? "").localeCompare(a.createTime ?? ""),
    );
    const older = () => ((finished += PAGE_SIZE), list.refresh());
    return [...matches.map(matchRow), ...(more ? [olderRow(older)] : [])];
  });
  section.append(h("div", { class: "card-head" }, h("h2", {}, t.myMatches)), list.element);
  return section;
}

/** @param {HTMLElement} action A button for the card's head. @param {AbortSignal} signal */
export function publicMatches(action, signal) {
  let pages = 1;
  /** @type {Azul.MatchStatus} */
  let status = "MATCH_STATUS_UNSPECIFIED";

  const list = freshList(signal, async () => {
    const matches = [];
    let pageToken = "";
    for (let page = 0; page < pages && (pageToken || !page); page++) {
      const request = { pageSize: PAGE_SIZE, pageToken, status };
      const reply = await callOnce("MatchService/ListMatches", request, signal);
      matches.push(...reply.matches);
      pageToken = reply.nextPageToken;
    }
    const none = status === "MATCH_STATUS_UNSPECIFIED" ? t.noMatches : t.noSuchMatches;
    if (!matches.length) return [h("li", { class: "none" }, none)];
    const older = () => (pages++, list.refresh());
    return [...matches.map(matchRow), ...(pageToken ? [olderRow(older)] : [])];
  });
  const stages = { MATCH_STATUS_UNSPECIFIED: t.allMatches, ...t.statuses };
  const filter = segments(t.showMatches, stages, status, (value) => {
    [status, pages] = [/** @type {Azul.MatchStatus} */ (value), 1];
    list.refresh();
  });
  const head = h("div", { class: "card-head" }, h("h2", {}, t.matches), action);
  return h("section", { class: "card public" }, head, filter, list.element);
}

/**
 * A list that is read again every few seconds. If that fails, it keeps its rows and says so.
 * @param {AbortSignal} signal @param {() => Promise<HTMLElement[]>} readRows
 */
function freshList(signal, readRows) {
  const list = h("ul", { class: "matches" });
  const problem = h("p", { class: "problem", role: "status" });
  let latest = 0;

  async function refresh() {
    const reading = ++latest;
    try {
      const rows = await readRows();
      if (reading !== latest) return;
      update(list, rows);
      problem.textContent = "";
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof ApiError)) throw error;
      problem.textContent = `${t.listFailed} ${describeError(error)}`;
    }
  }

  async function keepFresh() {
    while (!signal.aborted) {
      if (!document.hidden || !list.children.length) await refresh();
      await pause(REFRESH_MILLISECONDS);
    }
  }

  keepFresh();
  return { element: h("div", {}, problem, list), refresh };
}

/** @param {() => unknown} onclick */
function olderRow(onclick) {
  return h("li", {}, button(t.olderMatches, onclick, { look: "quiet" }));
}

/** @param {Azul.Match} match */
function matchRow(match) {
  const { id, status, seats, rules, clock, result, createTime } = match;
  const when =
    createTime &&
    new Date(createTime).toLocaleString(t.code, {
      month: "short",
      day: "numeric",
      hour: "numeric",
      minute: "2-digit",
    });
  const stage = result
    ? describeOutcome(seats, result)
    : match.paused
      ? t.paused
      : t.statuses[status];
  const terms = [describeRules(rules), clock && describeClock(clock), match.private && t.private];
  return h(
    "li",
    { class: isDue(match) && "due" },
    h(
      "a",
      {
        href: `#/${result && !isRematchAsked(match) ? "replay" : "match"}/${id}`,
        "data-focus": id,
      },
      tile(STATUS_TILES[status]),
      h(
        "span",
        { class: "about" },
        nameList(seats),
        h("small", {}, clauses(stage, ...terms, when)),
      ),
      h("span", { class: "verb" }, verbFor(match)),
    ),
  );
}

/** @param {Azul.Match} match */
function isDue(match) {
  return waitsForUs(match) || isRematchAsked(match);
}

/** @param {Azul.Match} match */
function verbFor(match) {
  if (match.result) return isRematchAsked(match) ? t.rematchWanted : t.replay;
  if (waitsForUs(match)) return t.yourTurn;
  if (seatsHere(match).some((seat) => !match.seats[seat].forfeited)) return t.resume;
  if (match.status !== "MATCH_STATUS_WAITING") return t.watch;
  if (matchesHere().includes(match.id)) return t.resume;
  // The seats of a rematch are kept for those who played before.
  return match.rematchOf ? t.watch : t.join;
}
