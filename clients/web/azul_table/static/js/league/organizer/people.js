// The entries and their members: links, extensions, corrections, and taking someone out.

import { clauses, isolate } from "../../text/describe.js";
import { t } from "../../text/language.js";
import {
  ask,
  button,
  copyLink,
  field,
  nameInput,
  nameTag,
  notify,
  openDialog,
} from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { personalLink } from "../account.js";
import { callLeague } from "../calls.js";
import {
  action,
  chip,
  emblem,
  entrantLink,
  moment,
  nothing,
  statusChip,
  textInput,
} from "../parts.js";
import { w } from "../text/words.js";

/** @typedef {import("../calls.js").Desk} Desk */

const MOST_SHOWN = 200;

/** @param {Azul.GetLeagueResponse} league @param {Azul.EntryOverview[]} entries
 * @param {string} search @param {Desk} desk */
export function entryList({ organizer }, entries, search, desk) {
  const wanted = search.trim().toLowerCase();
  const found = entries.filter(({ name, alias, members }) =>
    [name, alias, ...members.flatMap((it) => [it.name, it.email, it.studentId])].some((text) =>
      text.toLowerCase().includes(wanted),
    ),
  );
  if (!found.length) return nothing(entries.length ? w.nobodyFound : w.noEntries);
  const items = found.slice(0, MOST_SHOWN).map((entry) => entryItem(entry, organizer && desk));
  return [
    h("ol", { class: "items entries" }, items),
    found.length > MOST_SHOWN && nothing(w.searchForMore(found.length - MOST_SHOWN)),
  ];
}

/** @param {Azul.EntryOverview} entry @param {Desk | false} desk For the organizer. */
function entryItem(entry, desk) {
  const { name, alias, members, activeVersion, latest, disqualified, extension } = entry;
  return h(
    "li",
    { "aria-label": name },
    h(
      "div",
      { class: "row who" },
      emblem(name),
      entrantLink(name),
      alias && h("small", { class: "muted" }, nameTag(alias)),
      disqualified
        ? chip(w.disqualified, "bad")
        : activeVersion > 0 && chip(w.versionPlays(activeVersion), "good"),
      latest &&
        !latest.active && [
          h("small", { class: "muted" }, w.shortVersion(latest.number)),
          statusChip(latest),
        ],
      !latest && chip(w.nothingYet),
      extension && chip(w.extendedUntil(moment(extension)), "gold"),
      desk &&
        h(
          "div",
          { class: "verbs" },
          action(w.extend, name, () => extend(entry, desk)),
          action(disqualified ? w.reinstate : w.disqualify, name, () => disqualify(entry, desk)),
        ),
    ),
    members.map((member) => memberRow(member, desk)),
  );
}

/** @param {Azul.EntryOverview} entry @param {Desk} desk */
async function extend({ name, extension }, { refresh, signal }) {
  const end = extension ? new Date(extension) : undefined;
  // The field takes a local time, with no zone.
  const local = end && new Date(end.getTime() - 60_000 * end.getTimezoneOffset());
  const value = local?.toISOString().slice(0, 16);
  const time = h("input", { type: "datetime-local", value, required: !extension, dir: "ltr" });
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const about = h("p", { class: "muted" }, extension ? w.aboutEndingExtension : w.aboutExtension);
  if (!(await ask(name, w.extend, field(w.until(zone), time), about))) return;
  const until = time.value ? new Date(time.value).toISOString() : undefined;
  await callLeague("Extend", { entrant: name, until }, signal).then(refresh);
}

/** @param {Azul.EntryOverview} entry @param {Desk} desk */
async function disqualify({ name, disqualified }, { refresh, signal }) {
  const reason = textInput(500, false);
  const question = disqualified
    ? ask(name, w.reinstate, h("p", {}, w.aboutReinstate))
    : ask(w.disqualifyWho(name), w.disqualify, field(w.reason, reason));
  if (!(await question)) return;
  const request = { entrant: name, reason: reason.value, undo: disqualified };
  await callLeague("Disqualify", request, signal).then(refresh);
}

/** @param {Azul.Member} member @param {Desk | false} desk */
function memberRow(member, desk) {
  const { id, name, email, studentId, entrant, token, revoked } = member;
  const about = [name !== entrant && name, email || studentId].map((it) => it && isolate(it));
  return h(
    "div",
    { class: "row member", role: "group", "aria-label": name },
    h("small", { class: "muted" }, clauses(...about)),
    revoked && chip(w.revoked, "bad"),
    desk &&
      h(
        "div",
        { class: "row verbs" },
        token && action(w.copyLink, id, () => copyLink(personalLink(token))),
        action(w.more, id, () => manage(member, desk)),
      ),
  );
}

/** @param {Azul.Member} member @param {Desk} desk */
function manage({ id: memberId, name, revoked }, { refresh, signal }) {
  /** @param {boolean} revoke */
  async function replace(revoke) {
    const verb = revoke ? w.revoke : w.renew;
    if (!revoked && !(await ask(name, verb, h("p", {}, w.oldLinkStops)))) return;
    await callLeague("ReplaceToken", { memberId, revoke }, signal);
    notify(revoke ? w.linkRevoked : w.linkRenewed);
  }
  async function rename() {
    const input = nameInput(name, () => {}, t.name);
    if (await ask(name, w.rename, field(t.name, input)))
      await callLeague("RenameMember", { memberId, name: input.value }, signal);
  }
  async function remove() {
    if (await ask(name, w.remove, h("p", {}, w.aboutRemove)))
      await callLeague("RemoveMember", { memberId }, signal);
  }
  async function forget() {
    const request = { person: memberId };
    const { entrants } = await callLeague("ForgetMember", { ...request, preview: true }, signal);
    const also = entrants.length ? w.forgetsEntries(entrants.map(isolate).join(", ")) : "";
    if (await ask(name, w.forget, h("p", {}, w.aboutForget, " ", also)))
      await callLeague("ForgetMember", request, signal);
  }
  /** @param {string} label @param {() => Promise<void>} change */
  const choice = (label, change) => button(label, () => (dialog.close(), change().then(refresh)));
  const choices = [
    choice(w.renewLink, () => replace(false)),
    !revoked && choice(w.revokeLink, () => replace(true)),
    choice(w.rename, rename),
    choice(w.remove, remove),
    choice(w.forget, forget),
  ];
  const dialog = openDialog(name, h("div", { class: "stack" }, choices));
}
