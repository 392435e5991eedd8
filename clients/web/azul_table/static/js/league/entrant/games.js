// An entrant's games, its record against each rival, and asking for unrated games.

import { randomText } from "../../api/client.js";
import { clauses } from "../../text/describe.js";
import { keepInAddress, parameters } from "../../ui/address.js";
import { ask, button, field, nameTag, notify, select } from "../../ui/controls.js";
import { h, redraw, svg } from "../../ui/dom.js";
import { callLeague } from "../calls.js";
import { card, chip, moment, nothing, numberInput } from "../parts.js";
import { w } from "../text/words.js";

const PAGE = 12;
/** @type {Record<string, "good" | "bad">} */
const TONES = { GAME_RESULT_WIN: "good", GAME_RESULT_FORFEIT: "bad" };

/** The filters are kept in the address, so that Back from a game returns to the same list. */
export class GameList {
  element = h("div", { class: "stack" });
  filters = h("div", { class: "row filters" });
  #rival = parameters().get("rival") ?? "";
  #result = parameters().get("result") ?? "";
  #kind = parameters().get("kind") ?? "";
  /** The tokens of the pages that lead to the one that is shown. @type {string[]} */
  #pages = [];
  #offered = "";

  /** @param {string} name @param {() => unknown} onchange @param {AbortSignal} signal */
  constructor(name, onchange, signal) {
    this.onchange = onchange;
    this.name = name;
    this.signal = signal;
  }

  read() {
    const result = /** @type {Azul.GameResult | undefined} */ (this.#result || undefined);
    const kind = /** @type {Azul.GameKind | undefined} */ (this.#kind || undefined);
    const request = { entrant: this.name, rival: this.#rival, result, kind, pageSize: PAGE };
    return callLeague("ListGames", { ...request, pageToken: this.#pages.at(-1) }, this.signal);
  }

  /** @param {string} rival */
  show(rival) {
    this.#kind = "";
    this.#filter(rival, "");
    for (const [index, menu] of [...this.filters.querySelectorAll("select")].entries())
      menu.value = index ? "" : rival;
    this.filters.scrollIntoView({ block: "center" });
  }

  /** @param {Azul.GetEntrantResponse} entrant @param {Azul.ListGamesResponse} listed */
  draw(entrant, { games, nextPageToken }) {
    const met = games.flatMap(({ seats }) => seats.map((seat) => seat.name));
    const rivals = [...entrant.rivals.map(({ rival }) => rival), ...met, this.#rival];
    this.#drawFilters([...new Set(rivals)].filter((name) => name && name !== entrant.name).sort());
    const items = games.map((game) => gameItem(game, entrant.name, this.#result));
    const older = () => (this.#pages.push(nextPageToken), this.onchange());
    const newer = () => (this.#pages.pop(), this.onchange());
    redraw(
      this.element,
      games.length ? h("ol", { class: "items games" }, items) : nothing(w.noGames),
      h(
        "div",
        { class: "row centered" },
        this.#pages.length > 0 && button(w.newer, newer),
        nextPageToken && button(w.older, older),
      ),
    );
  }

  /** A menu that is replaced closes, so they are left alone unless they have changed.
   * @param {string[]} rivals */
  #drawFilters(rivals) {
    const offered = JSON.stringify(rivals);
    if (offered === this.#offered || this.filters.contains(document.activeElement)) return;
    this.#offered = offered;
    const byRival = select({ "": w.anyRival }, "", (rival) => this.#filter(rival, this.#result));
    byRival.append(...rivals.map((name) => new Option(name, name, false, name === this.#rival)));
    const results = { "": w.anyResult, ...w.results };
    const byResult = select(results, this.#result, (result) => this.#filter(this.#rival, result));
    const byKind = select({ "": w.anyKind, ...w.kinds }, this.#kind, (kind) => {
      this.#kind = kind;
      this.#filter(this.#rival, this.#result);
    });
    byKind.ariaLabel = w.kind;
    byRival.ariaLabel = w.rival;
    byResult.ariaLabel = w.result;
    this.filters.replaceChildren(byRival, byResult, byKind);
  }

  /** @param {string} rival @param {string} result */
  #filter(rival, result) {
    [this.#rival, this.#result, this.#pages] = [rival, result, []];
    keepInAddress({
      rival: rival || undefined,
      result: result || undefined,
      kind: this.#kind || undefined,
    });
    this.onchange();
  }
}

/** In a game against itself, an entrant has several seats: `wanted` chooses among them.
 * @param {Azul.LeagueGame} game @param {string} name @param {string} wanted A result, or "". */
function gameItem({ matchId, kind, time, seats, voidTime }, name, wanted) {
  const candidates = seats.filter((seat) => seat.name === name);
  const own = candidates.find((seat) => seat.result === wanted) ?? candidates[0];
  const others = seats.filter((seat) => seat !== own);
  const forfeit = own.result === "GAME_RESULT_FORFEIT" ? `?forfeit=${seats.indexOf(own) + 1}` : "";
  const names = others.flatMap((seat, index) => [index > 0 && ", ", nameTag(seat.name)]);
  const scores = [own, ...others].flatMap((seat, index) =>
    index ? [" : ", h("bdi", {}, seat.score)] : [h("b", {}, seat.score)],
  );
  return h(
    "li",
    {},
    h(
      "a",
      { href: `#/game/${matchId}${forfeit}`, "data-focus": matchId },
      voidTime ? chip(w.void) : chip(w.results[own.result], TONES[own.result]),
      h(
        "span",
        { class: "about" },
        h("span", { class: "names" }, names),
        h(
          "small",
          { class: "muted" },
          clauses(
            w.version(own.version),
            kind !== "GAME_KIND_RATED" && w.kinds[kind],
            moment(time),
          ),
        ),
      ),
      h("span", { class: "scores" }, scores),
    ),
  );
}

/** @param {Azul.GetEntrantResponse} entrant @param {(rival: string) => void} choose */
export function rivalList({ rivals }, choose) {
  /** @param {Azul.RivalRecord} record */
  function item({ rival, wins, draws, losses }) {
    const share = (/** @type {number} */ games) => `${(100 * games) / (wins + draws + losses)}%`;
    const bar = svg(
      "svg",
      { class: "split", "aria-hidden": "true" },
      svg("rect", { class: "drawn", width: share(wins + draws), height: "100%" }),
      svg("rect", { class: "won", width: share(wins), height: "100%" }),
    );
    const record = h("span", { class: "scores" }, [wins, draws, losses].join(" · "));
    const attributes = { type: "button", onclick: () => choose(rival), "data-focus": rival };
    const name = h("span", { class: "names" }, nameTag(rival));
    return h("li", {}, h("button", attributes, name, bar, record));
  }
  const legend = h("small", { class: "muted" }, w.recordLegend);
  return card(w.rivals, [legend], h("ol", { class: "items rivals scrolls" }, rivals.map(item)));
}

/** On the entrant's own page, the rival is any entry or one of its own versions.
 * @param {Azul.GetLeagueResponse} league @param {Azul.GetEntrantResponse} entrant
 * @param {AbortSignal} signal */
export async function askForGames(league, entrant, signal) {
  /** @type {{label: string, rival: string, rivalVersion?: number}[]} */
  let choices = [{ label: entrant.name, rival: entrant.name }];
  if (entrant.name === league.entrant) {
    const { rows } = await callLeague("GetLeaderboard", { pageSize: 1000 }, signal);
    const earlier = entrant.versions.filter((version) => version.games && !version.active);
    choices = [
      ...rows
        .filter(({ name }) => name !== entrant.name)
        .map(({ name }) => ({ label: name, rival: name })),
      ...earlier.map(({ number }) => ({
        label: w.myVersion(number),
        rival: entrant.name,
        rivalVersion: number,
      })),
    ];
  }
  const menu = select(
    choices.map(({ label }) => label),
    "0",
  );
  const count = numberInput(2 * league.seats, 1, 1000);
  const about = h("p", { class: "muted" }, w.aboutUnrated);
  if (!(await ask(w.askForGames, w.play, about, field(w.rival, menu), field(w.games, count))))
    return;
  const { rival, rivalVersion } = choices[Number(menu.value)];
  const request = { rival, rivalVersion, games: Number(count.value), requestId: randomText() };
  notify(w.gamesAsked((await callLeague("RequestGames", request, signal)).games));
}
