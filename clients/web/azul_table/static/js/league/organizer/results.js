// The gradings and the final.

import { randomText } from "../../api/client.js";
import { clauses, isolate } from "../../text/describe.js";
import { ask, button, field, nameTag } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { callLeague } from "../calls.js";
import {
  action,
  card,
  chip,
  describeTerms,
  gamesPlayed,
  moment,
  numberInput,
  saveFile,
  textInput,
} from "../parts.js";
import { w } from "../text/words.js";

/** @typedef {import("../calls.js").Desk} Desk */

const NAMES_SHOWN = 12;

/** @param {Azul.GetLeagueResponse} league @param {Azul.GetFinalResponse} final @param {Desk} desk */
export function finalCard({ closed, seats, organizer }, final, { refresh, signal }) {
  const again = final.games > 0;
  const verb = again ? w.startFinalAgain : w.startFinal;
  async function start() {
    const [best, games] = [numberInput(0, seats, 1000), numberInput(0, 1, 10 ** 8)];
    const about = h("p", {}, again ? w.aboutFinalAgain : w.finalCloses);
    const fields = [field(w.finalBest, best), field(w.finalGames, games)];
    if (!(await ask(w.final, verb, about, ...fields))) return;
    const request = { best: Number(best.value), games: Number(games.value), again };
    await callLeague("StartFinal", { ...request, requestId: randomText() }, signal).then(refresh);
  }
  const control = button(verb, start, { focus: "final" });
  control.disabled = !closed;
  const first = final.rows.filter(({ rank }) => rank === 1).map(({ name }) => name);
  return card(
    w.final,
    [organizer && control],
    !again && h("p", { class: "muted" }, closed ? w.aboutFinal : w.closeFirst),
    again && !first.length && gamesPlayed(final),
    first.length > 0 &&
      h(
        "p",
        {},
        first.length > 1 ? w.finalTiedBy(listed(first)) : w.finalWonBy(first[0]),
        " ",
        h("a", { href: "#/" }, w.seeStandings),
      ),
    final.outdated && h("p", { class: "verdict bad" }, w.finalOutdated),
  );
}

/** @param {string[]} bosses @param {Azul.Grading[]} gradings @param {Desk} desk */
export function gradesCard(bosses, gradings, desk) {
  async function start() {
    const name = textInput(64, false);
    const rivals = checkList(w.bosses, bosses, true);
    const games = numberInput(20, 1, 1000);
    const parts = [field(w.gradingName, name), rivals.element, field(w.gamesEach, games)];
    if (!(await ask(w.grades, w.startGrading, ...parts))) return;
    await grade({ name: name.value, bosses: rivals.chosen(), games: Number(games.value) }, desk);
  }
  const busy = gradings.some(({ played, games }) => played < games);
  const items = gradings.map((grading) => gradingItem(grading, busy, desk));
  return card(
    w.grades,
    [!busy && button(w.startGrading, start)],
    h("p", { class: "muted" }, w.aboutGrades),
    h("ol", { class: "items" }, items),
  );
}

/** @param {Azul.Sparse<Azul.StartGradingRequest>} request @param {Desk} desk */
function grade(request, { refresh, signal }) {
  const whole = { ...request, requestId: randomText(), unlessPaused: true };
  return callLeague("StartGrading", whole, signal).then(refresh);
}

/** @param {Azul.Grading} grading @param {boolean} busy @param {Desk} desk */
function gradingItem(grading, busy, desk) {
  const { name, startTime, bosses, terms, corrects, replacedBy, changed } = grading;
  const over = grading.played === grading.games;
  async function save() {
    const { csv } = await callLeague("GetGrades", { name }, desk.signal);
    saveFile(`grades ${name} ${startTime?.slice(0, 10) ?? ""}.csv`, [csv]);
  }
  async function correct() {
    const entries = checkList(w.entries, changed, false);
    if (!(await ask(name, w.regrade, h("p", {}, w.aboutRegrade), entries.element))) return;
    await grade({ corrects: name, entrants: entries.chosen() }, desk);
  }
  async function cancel() {
    if (!(await ask(name, w.giveUp, h("p", {}, w.aboutGiveUp)))) return;
    await callLeague("CancelGrading", {}, desk.signal).then(desk.refresh);
  }
  const outdated = over && !replacedBy && changed.length > 0;
  const about = clauses(moment(startTime), listed(bosses), describeTerms(terms));
  return h(
    "li",
    { "aria-label": name },
    h(
      "div",
      { class: "row" },
      h("b", {}, nameTag(name)),
      replacedBy && chip(w.replacedBy(replacedBy), "gold"),
      corrects && chip(w.corrects(corrects)),
    ),
    h("small", { class: "muted" }, about),
    outdated && h("p", { class: "verdict gold" }, w.changedSince(listed(changed))),
    !over && gamesPlayed(grading),
    h(
      "div",
      { class: "row verbs" },
      outdated && !busy && action(w.regrade, name, correct),
      over ? action(w.saveGrades, name, save) : action(w.giveUp, name, cancel),
    ),
  );
}

/** @param {string[]} names */
function listed(names) {
  const shown = names.slice(0, NAMES_SHOWN).map(isolate).join(", ");
  return names.length > NAMES_SHOWN ? w.andMore(shown, names.length - NAMES_SHOWN) : shown;
}

/** At least one must be chosen. @param {string} title @param {string[]} names @param {boolean} checked */
function checkList(title, names, checked) {
  const boxes = names.map((value) => h("input", { type: "checkbox", value, checked }));
  const labels = boxes.map((box) => h("label", { class: "check" }, box, nameTag(box.value)));
  const element = h("fieldset", { class: "stack" }, h("legend", {}, title), labels);
  const chosen = () => boxes.filter((box) => box.checked).map((box) => box.value);
  const validate = () => boxes[0].setCustomValidity(chosen().length ? "" : w.chooseOne);
  element.addEventListener("change", validate);
  validate();
  return { element, chosen };
}
