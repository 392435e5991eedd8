// The organizer's page: the state of the league, its people, the final and the grades.

import { button } from "../../ui/controls.js";
import { h, redraw } from "../../ui/dom.js";
import { callLeague, keepFresh } from "../calls.js";
import { saveSource } from "../entrant/versions.js";
import { card, chip, entrantLink, figures, nothing } from "../parts.js";
import { w } from "../text/words.js";
import { finalCard, gradesCard } from "./ending.js";
import { entryList, rosterTarget } from "./people.js";

/**
 * What the cards of this page need in order to act.
 * @typedef {{refresh: () => unknown, signal: AbortSignal}} Desk
 */

/** @param {HTMLElement} content @param {AbortSignal} signal */
export async function organizerPage(content, signal) {
  const head = h("section", { class: "card profile" });
  const [entries, side] = [h("div", { class: "stack" }), h("div", { class: "slot" })];
  const search = h("input", { type: "text", placeholder: w.search, "aria-label": w.search });
  /** @type {Desk} */
  const desk = { refresh: () => refresh(), signal };

  const read = () =>
    Promise.all([
      callLeague("GetLeague", {}, signal),
      callLeague("GetOverview", {}, signal),
      callLeague("GetFinal", {}, signal),
      callLeague("GetGrades", {}, signal),
      search.value,
    ]);
  /** @param {Awaited<ReturnType<typeof read>>} replies */
  function draw([league, overview, final, grades, wanted]) {
    redraw(head, state(league, overview, desk));
    redraw(entries, entryList(overview.entries, wanted, desk));
    redraw(
      side,
      suspicions(overview.suspicions, signal),
      finalCard(league, final, desk),
      gradesCard(overview.bosses, grades, desk),
    );
  }
  const refresh = await keepFresh(read, draw, signal);
  search.addEventListener("input", refresh);
  content.append(
    head,
    h(
      "div",
      { class: "columns" },
      h("div", {}, card(w.entries, [search], entries)),
      h("div", {}, card(w.invite, [], rosterTarget(desk)), side),
    ),
  );
}

/** @param {Azul.GetLeagueResponse} league @param {Azul.GetOverviewResponse} overview @param {Desk} desk */
function state(
  { name, paused, closed },
  { entries, working, unchecked, fault },
  { refresh, signal },
) {
  /** @param {Azul.Sparse<Azul.UpdateLeagueRequest>} change */
  const update = (change) => () => callLeague("UpdateLeague", change, signal).then(refresh);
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
    h(
      "div",
      { class: "row verbs" },
      button(paused ? w.resume : w.pause, update({ paused: !paused }), {
        icon: paused ? "play" : "pause",
        focus: "pause",
      }),
      button(closed ? w.reopen : w.close, update({ closed: !closed }), {
        icon: "flag",
        focus: "close",
      }),
    ),
  ];
}

/** @param {Azul.Suspicion[]} found @param {AbortSignal} signal */
function suspicions(found, signal) {
  /** @param {Azul.Suspicion} suspicion */
  function item({ entrant, version, weightsFile, resembles, agreement, usualAgreement }) {
    const [share, usual] = [agreement, usualAgreement].map((value) => Math.round(100 * value));
    const save = () => saveSource(entrant, version, signal);
    return h(
      "li",
      {},
      h(
        "div",
        { class: "row" },
        entrantLink(entrant),
        h("small", { class: "muted" }, w.shortVersion(version)),
        h("div", { class: "verbs" }, button(w.source, save, { look: "quiet small" })),
      ),
      h(
        "p",
        { class: "verdict" },
        weightsFile ? w.holdsWeights(weightsFile) : w.resembles(resembles, share, usual),
      ),
    );
  }
  const list = h("ol", { class: "items" }, found.map(item));
  return card(w.suspicions, [], found.length ? list : nothing(w.noSuspicions));
}
