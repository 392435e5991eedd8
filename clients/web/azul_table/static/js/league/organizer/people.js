// The entries and their members: inviting, links, and disqualifying.

import { ApiError } from "../../api/client.js";
import { ask, button, copyLink, field, notify } from "../../ui/controls.js";
import { h, redraw } from "../../ui/dom.js";
import { personalLink } from "../account.js";
import { callLeague, toBase64 } from "../calls.js";
import { chip, emblem, entrantLink, fileTarget, nothing, statusChip } from "../parts.js";
import { describeRefusal, w } from "../text/words.js";

/** @typedef {import("./page.js").Desk} Desk */

const MOST_SHOWN = 200;

/** @param {Desk} desk */
export function rosterTarget({ refresh, signal }) {
  const outcome = h("div", { class: "outcome", role: "status" });
  /** @param {File} file */
  async function invite(file) {
    try {
      const { members } = await callLeague("Invite", { roster: await toBase64(file) }, signal);
      redraw(outcome, h("p", { class: "verdict good" }, w.invited(members.length)));
      refresh();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      redraw(outcome, h("p", { class: "problem" }, describeRefusal(error)));
    }
  }
  const label = [h("b", {}, w.dropRoster), h("small", {}, w.aboutRoster)];
  return [fileTarget(label, ".csv,.tsv,.txt", invite), outcome];
}

/** @param {Azul.EntryOverview[]} entries @param {string} search @param {Desk} desk */
export function entryList(entries, search, desk) {
  const wanted = search.trim().toLowerCase();
  const found = entries.filter(({ name, members }) =>
    [name, ...members.flatMap((member) => [member.name, member.email])].some((text) =>
      text.toLowerCase().includes(wanted),
    ),
  );
  if (!found.length) return nothing(entries.length ? w.nobodyFound : w.noEntries);
  const items = found.slice(0, MOST_SHOWN).map((entry) => entryItem(entry, desk));
  return [
    h("ol", { class: "items entries" }, items),
    found.length > MOST_SHOWN && nothing(w.searchForMore(found.length - MOST_SHOWN)),
  ];
}

/** @param {Azul.EntryOverview} entry @param {Desk} desk */
function entryItem({ name, members, activeVersion, latest, disqualified }, desk) {
  async function disqualify() {
    const reason = h("input", { type: "text", maxlength: 500, dir: "auto" });
    const title = w.disqualifyWho(name);
    if (!disqualified && !(await ask(title, w.disqualify, field(w.reason, reason)))) return;
    const request = { entrant: name, reason: reason.value, undo: disqualified };
    await callLeague("Disqualify", request, desk.signal).then(desk.refresh);
  }
  const label = disqualified ? w.reinstate : w.disqualify;
  return h(
    "li",
    { "aria-label": name },
    h(
      "div",
      { class: "row who" },
      emblem(name),
      entrantLink(name),
      disqualified
        ? chip(w.disqualified, "bad")
        : activeVersion > 0 && chip(w.versionPlays(activeVersion), "good"),
      latest &&
        !latest.active && [
          h("small", { class: "muted" }, w.shortVersion(latest.number)),
          statusChip(latest),
        ],
      !latest && chip(w.nothingYet),
      h(
        "div",
        { class: "verbs" },
        button(label, disqualify, { look: "quiet small", focus: `out ${name}` }),
      ),
    ),
    members.map((member) => memberRow(member, desk)),
  );
}

/** @param {Azul.Member} member @param {Desk} desk */
function memberRow({ id, name, email, entrant, token, revoked }, { refresh, signal }) {
  /** @param {string} label @param {() => unknown} onclick */
  const action = (label, onclick) =>
    button(label, onclick, { look: "quiet small", focus: `${label} ${id}` });
  /** @param {boolean} revoke */
  const replace = (revoke) => async () => {
    const verb = revoke ? w.revoke : w.renew;
    if (!revoked && !(await ask(name, verb, h("p", {}, w.oldLinkStops)))) return;
    await callLeague("ReplaceToken", { memberId: id, revoke }, signal);
    notify(revoke ? w.linkRevoked : w.linkRenewed);
    refresh();
  };
  return h(
    "div",
    { class: "row member" },
    h("small", { class: "muted name" }, h("bdi", {}, name === entrant ? email || name : name)),
    revoked && chip(w.revoked, "bad"),
    h(
      "div",
      { class: "row verbs" },
      token && action(w.copyLink, () => copyLink(personalLink(token))),
      action(w.renew, replace(false)),
      !revoked && action(w.revoke, replace(true)),
    ),
  );
}
