// The announcements on the front page, which the organizer puts up and takes down there.

import { ask, button, field } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { callLeague } from "./calls.js";
import { action, card, moment, nothing } from "./parts.js";
import { w } from "./text/words.js";

/** @param {Azul.GetLeagueResponse} league @param {import("./calls.js").Desk} desk */
export function announcementsCard({ announcements, organizer }, { refresh, signal }) {
  if (!announcements.length && !organizer) return false;
  async function announce() {
    const text = h("textarea", { required: true, maxlength: 2000, rows: 5, dir: "auto" });
    if (!(await ask(w.announcements, w.announce, field(w.announcementText, text)))) return;
    await callLeague("Announce", { text: text.value }, signal).then(refresh);
  }
  /** @param {Azul.Announcement} announcement */
  function item({ id, time, text }) {
    async function remove() {
      if (!(await ask(w.announcements, w.takeDown, h("p", { dir: "auto" }, text)))) return;
      await callLeague("Announce", { remove: id }, signal).then(refresh);
    }
    return h(
      "li",
      {},
      h("p", { class: "announcement", dir: "auto" }, text),
      h(
        "div",
        { class: "row" },
        h("small", { class: "muted" }, moment(time)),
        organizer && h("div", { class: "verbs" }, action(w.takeDown, id, remove)),
      ),
    );
  }
  const list = h("ol", { class: "items scrolls short", tabindex: 0 }, announcements.map(item));
  return card(
    w.announcements,
    [organizer && button(w.announce, announce)],
    announcements.length ? list : nothing(w.noAnnouncements),
  );
}
