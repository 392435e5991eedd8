// An entrant's versions: how each did, and going back to an earlier one.

import { clauses } from "../../text/describe.js";
import { ask, field, notify, openDialog } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { callLeague, fromBase64 } from "../calls.js";
import {
  action,
  card,
  failureOf,
  moment,
  nothing,
  ratingOf,
  saveFile,
  statusChip,
  textInput,
} from "../parts.js";
import { w } from "../text/words.js";

/** @param {Azul.GetLeagueResponse} league @param {Azul.GetEntrantResponse} entrant
 * @param {import("../calls.js").Desk} page */
export function versionList(league, { name, versions, desk, disqualified }, { refresh, signal }) {
  /** @param {Azul.Version} version */
  function item(version) {
    const about = clauses(
      moment(version.submitTime),
      version.games && w.gameCount(version.games),
      version.byOrganizer && w.byOrganizer,
    );
    return h(
      "li",
      {},
      h(
        "div",
        { class: "row" },
        h("b", {}, w.version(version.number)),
        statusChip(version, disqualified),
        version.games > 0 && ratingOf(version),
      ),
      version.comparedWith > 0 && comparison(version),
      h("div", { class: "row" }, h("small", { class: "muted" }, about), desk && actions(version)),
    );
  }

  /** @param {Azul.Version} version */
  function actions({ number, status, active }) {
    const request = { entrant: name, version: number };
    const suspended = status === "VERSION_STATUS_SUSPENDED";
    const accepted = status === "VERSION_STATUS_ACCEPTED";
    const mayActivate = league.organizer
      ? accepted || suspended
      : accepted && !league.assistant && !league.closed && !disqualified;
    const activate = () => callLeague("ActivateVersion", request, signal).then(refresh);
    async function explain() {
      const { failures } = await callLeague("GetVersion", request, signal);
      openDialog(w.version(number), h("div", { class: "stack" }, failures.map(failureOf)));
    }
    async function makeBoss() {
      const boss = textInput(64);
      boss.pattern = "[\\p{L}\\p{N}_\\-]+";
      if (!(await ask(w.makeBoss, w.makeBoss, h("p", {}, w.aboutBoss), field(w.bossName, boss))))
        return;
      await callLeague("SetBoss", { ...request, name: boss.value }, signal);
      notify(w.bossMade(boss.value));
    }
    return h(
      "div",
      { class: "row verbs" },
      (suspended || status === "VERSION_STATUS_REFUSED") && action(w.why, number, explain),
      !active && mayActivate && action(w.activate, number, activate),
      league.organizer && accepted && action(w.makeBoss, number, makeBoss),
      action(w.source, number, () => saveSource(name, number, signal)),
    );
  }

  const list = h("ol", { class: "items versions scrolls", tabindex: 0 }, versions.map(item));
  return card(w.versions, [], versions.length ? list : nothing(w.noVersions));
}

/** @param {Azul.Version} version */
function comparison({ comparedWith, chanceBetter }) {
  const percent = Math.min(99, Math.max(1, Math.round(100 * chanceBetter)));
  if (percent >= 95) return h("p", { class: "verdict good" }, w.stronger(comparedWith, percent));
  if (percent <= 5) return h("p", { class: "verdict bad" }, w.weaker(comparedWith, 100 - percent));
  return h("p", { class: "verdict" }, w.tooClose(comparedWith, percent));
}

/** @param {string} entrant @param {number} version @param {AbortSignal} signal */
export async function saveSource(entrant, version, signal) {
  const parts = [];
  for (let offset = 0, size = 1; offset < size; offset += parts[parts.length - 1].length) {
    const part = await callLeague("GetSource", { entrant, version, offset }, signal);
    parts.push(fromBase64(part.data));
    size = part.size;
  }
  saveFile(`${entrant}-v${version}.zip`, parts);
}
