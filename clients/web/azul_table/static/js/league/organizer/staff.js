// The assistants, the bosses, and the list of what the staff have done.

import { clauses, isolate } from "../../text/describe.js";
import { t } from "../../text/language.js";
import { ask, button, copyLink, field, nameInput, nameTag, notify } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { personalLink, signIn } from "../account.js";
import { callLeague } from "../calls.js";
import { action, card, entrantLink, moment, nothing } from "../parts.js";
import { w } from "../text/words.js";

/** @typedef {import("../calls.js").Desk} Desk */

/** @param {Azul.Assistant[]} assistants @param {Desk} desk */
export function assistantsCard(assistants, { refresh, signal }) {
  async function add() {
    const name = nameInput("", () => {}, t.name);
    if (!(await ask(w.assistants, w.add, field(t.name, name)))) return;
    await callLeague("SetAssistant", { name: name.value }, signal).then(refresh);
  }
  /** @param {Azul.Assistant} assistant */
  function item({ name, token }) {
    /** @param {string} verb @param {{renew?: true, remove?: true}} change */
    const verb = (verb, change) =>
      action(verb, name, async () => {
        if (!(await ask(name, verb, h("p", {}, w.oldLinkStops)))) return;
        await callLeague("SetAssistant", { name, ...change }, signal).then(refresh);
      });
    const verbs = [
      action(w.copyLink, name, () => copyLink(personalLink(token))),
      verb(w.renew, { renew: true }),
      verb(w.remove, { remove: true }),
    ];
    const row = h("div", { class: "row" }, nameTag(name), h("div", { class: "row verbs" }, verbs));
    return h("li", { "aria-label": name }, row);
  }
  return card(
    w.assistants,
    [button(w.addAssistant, add)],
    h("p", { class: "muted" }, w.aboutAssistants),
    h("ol", { class: "items" }, assistants.map(item)),
  );
}

/** @param {Desk} desk */
export function ownLinkCard({ signal }) {
  async function renew() {
    if (!(await ask(w.ownLink, w.renew, h("p", {}, w.aboutOwnLink)))) return;
    const { token } = await callLeague("ReplaceOrganizerToken", {}, signal);
    await signIn(token, signal);
    notify(w.ownLinkRenewed, 8000);
  }
  return card(w.ownLink, [button(w.renew, renew)], h("p", { class: "muted" }, w.aboutOwnLink));
}

/** @param {Azul.GetLeagueResponse} league @param {Azul.GetOverviewResponse} overview @param {Desk} desk */
export function bossesCard({ organizer }, { bosses, addedBosses }, { refresh, signal }) {
  /** @param {string} name */
  function item(name) {
    async function retire() {
      if (!(await ask(name, w.retire, h("p", {}, w.aboutRetire)))) return;
      await callLeague("SetBoss", { name, remove: true }, signal).then(refresh);
    }
    const verb = organizer && addedBosses.includes(name) && action(w.retire, name, retire);
    const row = h("div", { class: "row" }, entrantLink(name), h("div", { class: "verbs" }, verb));
    return h("li", {}, row);
  }
  const about = organizer && h("p", { class: "muted" }, w.aboutBosses);
  return card(w.bosses, [], about, h("ol", { class: "items" }, bosses.map(item)));
}

/** @param {Azul.ListActionsResponse} listed @param {string[]} pages The tokens that led here.
 * @param {Desk} desk */
export function actionsCard({ actions, nextPageToken }, pages, { refresh }) {
  /** @param {Azul.StaffAction} done */
  function item({ time, assistant, action: what, entrant, detail }) {
    const who = assistant ? isolate(assistant) : w.theOrganizer;
    const about = [entrant, detail].filter(Boolean).map(isolate);
    return h(
      "li",
      {},
      h("p", { class: "verdict" }, clauses(w.actions[what] ?? isolate(what), ...about)),
      h("small", { class: "muted" }, clauses(who, moment(time))),
    );
  }
  return card(
    w.staffLog,
    [],
    actions.length ? h("ol", { class: "items" }, actions.map(item)) : nothing(w.noActions),
    h(
      "div",
      { class: "row centered" },
      pages.length > 0 && button(w.newer, () => (pages.pop(), refresh())),
      nextPageToken && button(w.older, () => (pages.push(nextPageToken), refresh())),
    ),
  );
}
