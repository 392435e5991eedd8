// The end of a season: the final, and the grades.

import { randomText } from "../../api/client.js";
import { ask, button, field } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { callLeague } from "../calls.js";
import { card, gamesPlayed, numberInput, saveFile } from "../parts.js";
import { w } from "../text/words.js";

/** @typedef {import("./page.js").Desk} Desk */

/** @param {Azul.GetLeagueResponse} league @param {Azul.GetFinalResponse} final @param {Desk} desk */
export function finalCard({ closed, seats }, final, { refresh, signal }) {
  if (final.rows.length)
    return card(
      w.final,
      [],
      h("p", {}, w.finalWonBy(final.rows[0].name), " ", h("a", { href: "#/" }, w.seeStandings)),
    );
  if (final.games) return card(w.final, [], gamesPlayed(final));

  async function start() {
    const [best, games] = [numberInput(0, seats, 1000), numberInput(0, 1, 10 ** 8)];
    const parts = [
      h("p", {}, w.finalIsForGood),
      field(w.finalBest, best),
      field(w.finalGames, games),
    ];
    if (!(await ask(w.final, w.startFinal, ...parts))) return;
    await callLeague(
      "StartFinal",
      { best: Number(best.value), games: Number(games.value) },
      signal,
    );
    refresh();
  }
  const action = button(w.startFinal, start);
  action.disabled = !closed;
  return card(w.final, [action], h("p", { class: "muted" }, closed ? w.aboutFinal : w.closeFirst));
}

/** @param {string[]} bosses @param {Azul.GetGradesResponse} grades @param {Desk} desk */
export function gradesCard(bosses, grades, { refresh, signal }) {
  async function start() {
    const boxes = bosses.map((value) => h("input", { type: "checkbox", value, checked: true }));
    const choices = boxes.map((box) =>
      h("label", { class: "check" }, box, h("bdi", {}, box.value)),
    );
    const fieldset = h("fieldset", { class: "stack" }, h("legend", {}, w.bosses), choices);
    // No bosses in the request would mean all of them.
    fieldset.addEventListener("change", () =>
      boxes[0].setCustomValidity(boxes.some((box) => box.checked) ? "" : w.chooseBoss),
    );
    const games = numberInput(20, 1, 1000);
    if (!(await ask(w.grades, w.startGrading, fieldset, field(w.gamesEach, games)))) return;
    const chosen = boxes.filter((box) => box.checked).map((box) => box.value);
    const request = { bosses: chosen, games: Number(games.value), requestId: randomText() };
    await callLeague("StartGrading", request, signal);
    refresh();
  }
  if (grades.played < grades.games) return card(w.grades, [], gamesPlayed(grades));
  const save = () => saveFile("grades.csv", [grades.csv]);
  return card(
    w.grades,
    [button(w.startGrading, start)],
    h("p", { class: "muted" }, w.aboutGrades),
    grades.csv && button(w.saveGrades, save, { icon: "download", look: "primary" }),
  );
}
