// An entrant's page. Its owner and the staff see more, and can act on it.

import { clauses, isolate } from "../../text/describe.js";
import { button, copyLink } from "../../ui/controls.js";
import { h, redraw } from "../../ui/dom.js";
import { personalLink } from "../account.js";
import { callLeague, keepFresh } from "../calls.js";
import { card, chip, emblem, figures, moment, nothing, ratingOf, whole } from "../parts.js";
import { w } from "../text/words.js";
import { ownToken } from "../token.js";
import { askForGames, GameList, rivalList } from "./games.js";
import { HandIn } from "./hand-in.js";
import { historyChart } from "./history.js";
import { versionList } from "./versions.js";

/** @param {HTMLElement} content @param {Azul.GetLeagueResponse} league @param {string} name
 * @param {AbortSignal} signal */
export async function entrantPage(content, league, name, signal) {
  const head = h("section", { class: "card profile" });
  const [history, versions, rivals] = [0, 1, 2].map(() => h("div", { class: "slot" }));
  /** @type {GameList} */
  const games = new GameList(name, () => refresh(), signal);
  /** @type {import("../calls.js").Desk} */
  const desk = { refresh: () => refresh(), signal };
  const handIn = new HandIn(league, desk);
  let handsIn = false;

  const read = () =>
    Promise.all([
      callLeague("GetLeague", {}, signal),
      callLeague("GetEntrant", { entrant: name }, signal),
      games.read(),
    ]);
  const refresh = await keepFresh(read, draw, signal);
  content.append(
    head,
    h(
      "div",
      { class: "columns" },
      h("div", {}, history, card(w.games, [games.filters], games.element)),
      h("div", {}, handsIn && handIn.element, versions, rivals),
    ),
  );

  /** @param {[Azul.GetLeagueResponse, Azul.GetEntrantResponse, Azul.ListGamesResponse]} replies */
  function draw([league, entrant, listed]) {
    const own = entrant.name === league.entrant;
    handsIn = own || (league.organizer && !entrant.boss);
    document.title = `${entrant.name} · ${league.name}`;
    const challenge = () => askForGames(league, entrant, signal).then(() => refresh());
    redraw(
      head,
      identity(entrant),
      entrant.row && entrant.row.games > 0 && standing(entrant.row),
      h(
        "div",
        { class: "row verbs" },
        league.entrant && entrant.row && button(w.askForGames, challenge, { icon: "seats" }),
        own && button(w.copyMyLink, () => copyLink(personalLink(ownToken())), { icon: "link" }),
        entrant.desk?.gamesWaiting ? chip(w.gamesWaiting(entrant.desk.gamesWaiting)) : false,
      ),
    );
    const chart = entrant.history.length ? historyChart(entrant) : nothing(w.noRatingYet);
    redraw(history, card(w.history, [], chart));
    redraw(versions, !entrant.boss && versionList(league, entrant, desk));
    redraw(rivals, entrant.rivals.length > 0 && rivalList(entrant, (rival) => games.show(rival)));
    games.draw(entrant, listed);
    if (handsIn) handIn.draw(league, entrant);
  }
}

/** @param {Azul.GetEntrantResponse} entrant */
function identity({ name, boss, disqualified, desk, row }) {
  const members = desk?.members.filter((member) => member !== name) ?? [];
  const about = clauses(
    row && !boss && !disqualified && w.versionPlays(row.version),
    members.map(isolate).join(", "),
    desk?.alias && w.knownAs(desk.alias),
  );
  return h(
    "div",
    { class: "identity" },
    emblem(name, boss),
    h(
      "div",
      {},
      h("h1", {}, h("bdi", {}, name)),
      h(
        "p",
        { class: "row muted" },
        about,
        boss && chip(w.boss, "gold"),
        !boss && row?.provisional && chip(w.provisional),
        disqualified && chip(w.disqualified, "bad"),
        desk?.extension && chip(w.extendedUntil(moment(desk.extension)), "gold"),
      ),
      desk?.disqualifiedFor && h("p", { class: "problem", dir: "auto" }, desk.disqualifiedFor),
    ),
  );
}

/** @param {Azul.LeaderboardRow} row */
function standing(row) {
  return figures([w.place, row.rank], [w.rating, ratingOf(row)], [w.games, whole(row.games)]);
}
