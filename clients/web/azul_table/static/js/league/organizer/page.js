// The staff's pages: the state of the league, and under it one section at a time.

import { ask, button } from "../../ui/controls.js";
import { h, redraw } from "../../ui/dom.js";
import { callLeague, keepFresh } from "../calls.js";
import { card, chip, figures, tab } from "../parts.js";
import { w } from "../text/words.js";
import { copiesCard } from "./copies.js";
import { entryList } from "./people.js";
import { finalCard, gradesCard } from "./results.js";
import { inviteCard } from "./roster.js";
import { actionsCard, assistantsCard, bossesCard, ownLinkCard } from "./staff.js";

/** @typedef {import("../calls.js").Desk} Desk */
/** @typedef {[Azul.GetLeagueResponse, Azul.GetOverviewResponse]} Shared */

/**
 * A section's `read` gives what it needs beside `Shared`, and its `draw` fills its `parts`.
 * @template Own
 * @typedef {{parts: HTMLElement[], read: () => Own | Promise<Own>, draw: (own: Own, ...shared: Shared) => void}} Section
 */

const slot = () => h("div", { class: "slot" });

/** @type {Record<string, (league: Azul.GetLeagueResponse, desk: Desk) => Section<any>>} */
const SECTIONS = {
  /** @returns {Section<string>} */
  people({ organizer }, desk) {
    const search = h("input", { type: "text", placeholder: w.search, "aria-label": w.search });
    search.addEventListener("input", desk.refresh);
    const list = h("div", { class: "stack" });
    return {
      parts: [card(w.entries, [search], list), ...(organizer ? [inviteCard(desk)] : [])],
      read: () => search.value,
      draw: (wanted, league, { entries }) => redraw(list, entryList(league, entries, wanted, desk)),
    };
  },

  /** @returns {Section<[Azul.ListGradingsResponse, Azul.GetFinalResponse]>} */
  results(_, desk) {
    const parts = [slot(), slot()];
    return {
      parts,
      read: () =>
        Promise.all([
          callLeague("ListGradings", {}, desk.signal),
          callLeague("GetFinal", {}, desk.signal),
        ]),
      draw([{ gradings }, final], league, overview) {
        redraw(parts[0], gradesCard(overview.bosses, gradings, desk));
        redraw(parts[1], finalCard(league, final, desk), bossesCard(league, overview, desk));
      },
    };
  },

  /** @returns {Section<null>} */
  copies(_, desk) {
    const part = slot();
    return {
      parts: [part],
      read: () => null,
      draw: (_, __, { suspicions }) => redraw(part, copiesCard(suspicions, desk.signal)),
    };
  },

  /** @returns {Section<Azul.ListActionsResponse>} */
  staff({ organizer }, desk) {
    const parts = organizer ? [slot(), slot()] : [slot()];
    /** @type {string[]} */
    const pages = [];
    return {
      parts,
      read: () => callLeague("ListActions", { pageSize: 25, pageToken: pages.at(-1) }, desk.signal),
      draw(actions, _, { assistants }) {
        redraw(parts[0], actionsCard(actions, pages, desk));
        if (organizer) redraw(parts[1], assistantsCard(assistants, desk), ownLinkCard(desk));
      },
    };
  },
};

/** @param {HTMLElement} content @param {Azul.GetLeagueResponse} league @param {string} wanted
 * @param {AbortSignal} signal */
export async function organizerPage(content, league, wanted, signal) {
  const head = h("section", { class: "card profile" });
  /** @type {Desk} */
  const desk = { refresh: () => refresh(), signal };
  const chosen = Object.hasOwn(SECTIONS, wanted) ? wanted : "people";
  const section = SECTIONS[chosen](league, desk);

  const read = () =>
    Promise.all([
      section.read(),
      callLeague("GetLeague", {}, signal),
      callLeague("GetOverview", {}, signal),
    ]);
  /** @param {[unknown, ...Shared]} replies */
  function draw([own, ...shared]) {
    redraw(head, state(...shared, desk));
    section.draw(own, ...shared);
  }
  const refresh = await keepFresh(read, draw, signal);
  const tabs = Object.keys(SECTIONS).map((name) =>
    tab(`#/organizer/${name}`, w.sections[name], name === chosen),
  );
  const columns = section.parts.map((part) => h("div", {}, part));
  content.append(
    head,
    h("nav", { class: "tabs sections", "aria-label": w.staff }, tabs),
    h("div", { class: "columns" }, columns),
  );
}

/** @param {Azul.GetLeagueResponse} league @param {Azul.GetOverviewResponse} overview @param {Desk} desk */
function state({ name, paused, closed, organizer }, overview, { refresh, signal }) {
  const { entries, working, unchecked, fault } = overview;
  /** @param {Azul.Sparse<Azul.UpdateLeagueRequest>} change */
  const update = (change) => callLeague("UpdateLeague", change, signal).then(refresh);
  const [verb, about] = closed ? [w.reopen, w.aboutReopen] : [w.close, w.aboutClose];
  const toggle = async () =>
    (await ask(verb, verb, h("p", {}, about))) && update({ closed: !closed });
  const playing = entries.filter((entry) => entry.activeVersion && !entry.disqualified);
  return [
    h(
      "div",
      { class: "identity" },
      h(
        "div",
        {},
        h("h1", {}, h("bdi", {}, name)),
        h(
          "p",
          { class: "row" },
          chip(closed ? w.closed : w.open, closed ? "" : "good"),
          paused ? chip(w.paused, "gold") : chip(working ? w.working : w.resting),
        ),
        fault && h("p", { class: "problem" }, w.fault, " ", h("bdi", {}, fault)),
      ),
    ),
    figures([w.entries, entries.length], [w.onLadder, playing.length], [w.unchecked, unchecked]),
    organizer &&
      h(
        "div",
        { class: "row verbs" },
        button(paused ? w.resume : w.pause, () => update({ paused: !paused }), {
          icon: paused ? "play" : "pause",
          focus: "pause",
        }),
        button(verb, toggle, { icon: "flag", focus: "close" }),
      ),
  ];
}
