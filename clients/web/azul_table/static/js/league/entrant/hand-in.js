// The card on which a bot is handed in, and its check is followed.

import { pause } from "../../api/client.js";
import { frieze } from "../../table/tile.js";
import { h, redraw } from "../../ui/dom.js";
import { callLeague } from "../calls.js";
import { card, failureOf, fileTarget, moment, nothing } from "../parts.js";
import { w } from "../text/words.js";
import { upload, uploads } from "./upload.js";

export class HandIn {
  #status = h("div", { class: "stack outcome", role: "status" });
  #allowance = h("small", { class: "muted" });
  #shut = nothing("");
  #deadline = h("small", { class: "muted" });
  #entry = "";
  /** The newest version's number and fate, as they were last seen. */
  #newest = "";
  /** The version that is being followed or whose fate is shown, and whether it then played. */
  #shown = { number: 0, plays: false };

  /** @param {Azul.GetLeagueResponse} league @param {import("../calls.js").Desk} desk */
  constructor({ organizer, archiveMb }, desk) {
    this.desk = desk;
    const label = [frieze(), h("b", {}, w.dropBot), h("small", {}, w.dropLimit(archiveMb))];
    this.target = fileTarget(label, ".zip,.py", (file) => upload(file, this.#entry, organizer));
    const start = h("small", {}, h("a", { href: "#/start" }, w.fromTerminal));
    const parts = [this.target, this.#shut, this.#status, this.#deadline, !organizer && start];
    this.element = card(organizer ? w.handInFor : w.handIn, [this.#allowance], parts);
    this.element.classList.add("hand-in");
    uploads.addEventListener("change", (event) => this.#onUpload(event), { signal: desk.signal });
  }

  /** The newest version's check is shown wherever it was handed in, and so is a suspension.
   * @param {Azul.GetLeagueResponse} league @param {Azul.GetEntrantResponse} entrant */
  draw({ organizer, closed, deadline, extension }, { name, desk, versions, disqualified }) {
    this.#entry = name;
    const shut = disqualified ? w.reasons.DISQUALIFIED : closed && !organizer ? w.closed : "";
    const until = isLater(extension, deadline) ? extension : deadline;
    this.#shut.textContent = shut;
    this.#shut.hidden = !shut;
    this.target.hidden = shut !== "";
    this.#allowance.textContent = w.submissionsLeft(desk?.submissionsLeft ?? 0);
    this.#deadline.textContent = until ? w.closesAt(moment(until)) : "";
    this.#allowance.hidden = organizer || shut !== "";
    this.#deadline.hidden = this.#allowance.hidden || !until;

    const shown = versions.find(({ number }) => number === this.#shown.number);
    if (this.#shown.plays && (disqualified || !shown?.active)) this.#show(0);
    const [newest] = versions;
    const seen = `${newest?.number} ${newest?.status === "VERSION_STATUS_SUSPENDED"}`;
    if (seen === this.#newest) return;
    this.#newest = seen;
    if (newest && newest.status !== "VERSION_STATUS_ACCEPTED") this.#follow(newest.number);
    else if (newest?.number !== this.#shown.number) this.#show(0);
  }

  /** @param {Event} event */
  #onUpload(event) {
    /** @type {import("./upload.js").Upload} */
    const { entry, sent, size, reply, problem } = /** @type {CustomEvent} */ (event).detail;
    if (entry !== this.#entry || !this.element.isConnected) return;
    event.preventDefault();
    if (reply?.version) this.#follow(reply.version.number, reply.unchanged);
    else if (problem) this.#show(0, h("p", { class: "problem" }, problem));
    else this.#show(0, meter(w.uploading, sent, size));
  }

  /** @param {number} number @param {import("../parts.js").Child[]} parts */
  #show(number, ...parts) {
    redraw(this.#status, parts);
    this.#shown = { number, plays: false };
    return this.#shown;
  }

  /** @param {number} number */
  async #follow(number, unchanged = false) {
    const shown = this.#show(number, meter(w.uploading));
    const request = { entrant: this.#entry, version: number };
    for (;;) {
      const reply = await callLeague("GetVersion", request, this.desk.signal);
      if (this.#shown !== shown) return;
      const progress = progressOf(reply);
      redraw(this.#status, progress ?? outcomeOf(reply, unchanged));
      if (progress) {
        await pause(400);
        continue;
      }
      // Only from now on is what the page has read as new as this answer.
      await this.desk.refresh();
      shown.plays = reply.version.active;
      return;
    }
  }
}

/** @param {string | undefined} time @param {string | undefined} other */
function isLater(time, other) {
  return time !== undefined && Date.parse(time) > Math.max(Date.now(), Date.parse(other ?? "0"));
}

/** @param {Azul.GetVersionResponse} reply */
function progressOf({ version, waitingBehind, positionsDone, positions }) {
  if (version.status === "VERSION_STATUS_WAITING") return meter(w.waitingBehind(waitingBehind));
  if (version.status === "VERSION_STATUS_BUILDING") return meter(w.building);
  if (version.status === "VERSION_STATUS_CHECKING")
    return meter(w.checking(positions), positionsDone, positions);
  return undefined;
}

/** @param {Azul.GetVersionResponse} reply @param {boolean} unchanged */
function outcomeOf({ version: { number, status, active }, failures }, unchanged) {
  if (status === "VERSION_STATUS_ACCEPTED") {
    const verdict = unchanged ? w.unchanged(number) : w.accepted(number);
    return h("p", { class: "verdict good" }, verdict, active && ` ${w.playsNow}`);
  }
  const verdict = status === "VERSION_STATUS_SUSPENDED" ? w.suspended(number) : w.refused(number);
  return [h("p", { class: "verdict bad" }, verdict), ...failures.map(failureOf)];
}

/** With no `value`, it only shows that work goes on.
 * @param {string} label @param {number} [value] @param {number} [max] */
function meter(label, value, max) {
  return h("label", { class: "meter" }, label, h("progress", { value, max }));
}
