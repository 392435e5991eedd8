// The lobby: start a match, or open one.

import { call } from "../api/client.js";
import { COLORS, tile } from "../table/tile.js";
import { t } from "../text/language.js";
import { button } from "../ui/controls.js";
import { h, times } from "../ui/dom.js";
import { newMatchForm } from "./form.js";
import { myMatches, publicMatches } from "./matches.js";
import { askForRecord } from "./record.js";

/**
 * @param {HTMLElement} main @param {URLSearchParams} link May name a `position` to play on from, and the person's `seat` in it.
 * @param {AbortSignal} signal
 */
export async function lobbyPage(main, link, signal) {
  const position = link.get("position");
  const offer = await call("BotService/ListBots", {}, signal);
  if (position) {
    const { state } = await call("RulesService/Evaluate", { position }, signal);
    const asked = Number(link.get("seat")) - 1;
    const from = { state, seat: asked in state.boards ? asked : state.toMove };
    main.replaceChildren(h("div", { class: "lobby lone" }, newMatchForm(offer, signal, from)));
    return;
  }
  const record = button(t.openRecord, () => askForRecord(signal));
  main.replaceChildren(
    h(
      "div",
      { class: "lobby" },
      h("section", { class: "hero" }, panel(), h("h1", {}, t.motto), h("p", {}, t.welcome)),
      myMatches(signal),
      newMatchForm(offer, signal),
      h("div", { class: "side" }, puzzleCard(), publicMatches(record, signal)),
    ),
  );
}

function puzzleCard() {
  return h(
    "section",
    { class: "card puzzle" },
    h("div", {}, h("h2", {}, t.puzzleOfTheDay), h("p", { class: "muted" }, t.puzzleTask)),
    h("a", { class: "button", href: "#/puzzle" }, t.solveIt),
  );
}

/** A panel of tiles in rings around a sun, as on the wall of a house. */
export function panel() {
  const [blue, yellow, red, black, white] = COLORS;
  const rings = [yellow, blue, white, red, blue, black, yellow];
  const ring = (/** @type {number} */ index) =>
    Math.abs((index % 7) - 3) + Math.abs(Math.floor(index / 7) - 3);
  return h(
    "div",
    { class: "panel" },
    times(49, (index) => tile(rings[ring(index)])),
  );
}
