// The front page: the league's terms, its announcements, the final once there is one, and the ladder.

import { panel } from "../lobby/page.js";
import { clauses, describeRules } from "../text/describe.js";
import { button, select } from "../ui/controls.js";
import { h, redraw, svg } from "../ui/dom.js";
import { announcementsCard } from "./announcements.js";
import { callLeague, keepFresh } from "./calls.js";
import {
  card,
  chip,
  describeTerms,
  emblem,
  entrantLink,
  gamesPlayed,
  moment,
  nothing,
  ratingOf,
  whole,
} from "./parts.js";
import { w } from "./text/words.js";

const PAGE = 100;

/** @param {HTMLElement} content @param {AbortSignal} signal */
export async function leaderboardPage(content, signal) {
  const search = h("input", { type: "text", placeholder: w.search, "aria-label": w.search });
  const [top, final] = [0, 1].map(() => h("div", { class: "slot" }));
  const ladder = h("div", { class: "stack" });
  let [offset, finalNumber] = [0, 0];
  let drawnAbove = "";

  /** @returns {Promise<[Azul.GetLeaderboardResponse, Azul.GetFinalResponse, Azul.GetLeagueResponse]>} */
  const read = () =>
    Promise.all([
      callLeague("GetLeaderboard", { offset, pageSize: PAGE, search: search.value }, signal),
      callLeague("GetFinal", { number: finalNumber }, signal),
      callLeague("GetLeague", {}, signal),
    ]);
  /** @type {() => Promise<void>} */
  const refresh = await keepFresh(read, draw, signal);
  search.addEventListener("input", () => turnTo(0));
  content.append(top, final, card(w.leaderboard, [search], ladder));

  /** @param {Awaited<ReturnType<typeof read>>} replies */
  function draw([{ rows, total, games }, finalReply, league]) {
    // The ladder changes all the time, and must not close a menu or lose a reader's place above it.
    const above = JSON.stringify([finalReply, league]);
    if (above !== drawnAbove) {
      drawnAbove = above;
      const showFinal = (/** @type {number} */ number) => ((finalNumber = number), refresh());
      redraw(top, hero(league), announcementsCard(league, { refresh: () => refresh(), signal }));
      redraw(final, finalReply.games > 0 && finalCard(finalReply, league.entrant, showFinal));
    }
    const afresh = league.termsChangeTime && w.ratedAfresh(moment(league.termsChangeTime));
    redraw(
      ladder,
      rows.length ? standings(rows, league.entrant) : nothing(w.nobodyFound),
      h(
        "div",
        { class: "row centered" },
        offset > 0 && button(w.higher, () => turnTo(offset - PAGE)),
        offset + PAGE < total && button(w.lower, () => turnTo(offset + PAGE)),
      ),
      h("p", { class: "muted footnote" }, w.aboutRatings(whole(games)), " ", afresh),
    );
  }

  /** @param {number} first */
  function turnTo(first) {
    offset = first;
    return refresh();
  }
}

/** @param {Azul.GetLeagueResponse} league */
function hero({ name, seats, rules, terms, deadline, extension, closed, paused }) {
  const about = clauses(w.seats(seats), describeRules(rules), describeTerms(terms));
  const extended = extension && Date.parse(extension) > Date.now();
  const open = deadline ? w.closesAt(moment(deadline)) : w.open;
  const state = closed ? w.closed : extended ? w.extendedUntil(moment(extension)) : open;
  return h(
    "section",
    { class: "hero" },
    panel(),
    h("h1", {}, h("bdi", {}, name)),
    h("p", {}, about),
    h("div", { class: "row" }, chip(state), paused && chip(w.paused)),
  );
}

/** @param {Azul.GetFinalResponse} final @param {string} own @param {(number: number) => unknown} show */
function finalCard(final, own, show) {
  const { number, latest, rows } = final;
  const numbers = Array.from({ length: latest }, (_, at) => [at + 1, w.finalNumber(at + 1)]);
  const menu = select(Object.fromEntries(numbers), String(number), (chosen) =>
    show(Number(chosen) === latest ? 0 : Number(chosen)),
  );
  menu.ariaLabel = menu.dataset.focus = w.whichFinal;
  const warning = number < latest ? w.finalReplaced(latest) : final.outdated && w.finalOutdated;
  return card(
    w.final,
    [latest > 1 && h("div", { class: "filters" }, menu)],
    h("small", { class: "muted" }, clauses(moment(final.startTime), describeTerms(final.terms))),
    warning && h("p", { class: "verdict bad" }, warning),
    rows.length ? standings(rows, own) : gamesPlayed(final),
    rows.length > 0 && h("p", { class: "muted footnote" }, w.aboutFinalRatings),
    final.secretHash &&
      h("p", { class: "muted footnote" }, w.secretHash, " ", h("code", {}, final.secretHash)),
  );
}

/** @param {Azul.LeaderboardRow[]} rows @param {string} own The name of the reader's entry. */
function standings(rows, own) {
  const ratings = rows.filter((row) => row.games).map((row) => row.rating);
  const spread = Math.max(100, Math.max(...ratings) - Math.min(...ratings));
  const low = Math.min(...ratings) - 0.08 * spread;
  const place = (/** @type {number} */ rating) =>
    Math.min(100, Math.max(0, (100 * (rating - low)) / (1.16 * spread)));

  /** @param {Azul.LeaderboardRow} row */
  function interval({ rating, margin }) {
    const [from, to] = [place(rating - margin), place(rating + margin)];
    return svg(
      "svg",
      { class: "interval", "aria-hidden": "true" },
      svg("line", { x2: "100%", y1: "50%", y2: "50%" }),
      svg("rect", { x: `${from}%`, width: `${to - from}%`, y: 3, height: 10, rx: 5 }),
      svg("circle", { cx: `${place(rating)}%`, cy: "50%", r: 4 }),
    );
  }

  /** @param {Azul.LeaderboardRow} row */
  function line(row) {
    const { rank, name, version, boss, games, provisional, disqualified } = row;
    const who = h(
      "div",
      { class: "who" },
      emblem(name, boss),
      entrantLink(name),
      boss ? chip(w.boss, "gold") : h("small", { class: "muted" }, w.shortVersion(version)),
      name === own && chip(w.you, "accent"),
      disqualified && chip(w.disqualified, "bad"),
      !boss && provisional && chip(w.provisional),
    );
    return h(
      "tr",
      { class: name === own ? "own" : boss && "boss" },
      h("td", { class: "rank", "data-rank": games > 0 && rank }, games ? rank : "–"),
      h("th", { scope: "row" }, who),
      h("td", { class: "figure" }, ratingOf(row)),
      h("td", { class: "wide" }, games > 0 && interval(row)),
      h("td", { class: "figure games muted" }, whole(games)),
    );
  }

  const heading = h(
    "tr",
    {},
    h("th", { class: "rank" }, h("span", { class: "unseen" }, w.place)),
    h("th", {}, w.entrant),
    h("th", { class: "figure" }, w.rating),
    h("th", { class: "wide" }, h("span", { class: "unseen" }, w.interval)),
    h("th", { class: "figure games" }, w.games),
  );
  return h("table", { class: "ladder" }, h("thead", {}, heading), h("tbody", {}, rows.map(line)));
}
