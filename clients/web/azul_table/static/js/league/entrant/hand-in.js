// The card on which an entrant hands in a bot, and follows its check.

import { ApiError, pause, randomText } from "../../api/client.js";
import { frieze } from "../../table/tile.js";
import { h, redraw } from "../../ui/dom.js";
import { callLeague, toBase64 } from "../calls.js";
import { card, failureOf, fileTarget, moment, nothing, verbatim } from "../parts.js";
import { describeRefusal, w } from "../text/words.js";

/** In base 64, a part still fits in the largest request. */
const PART_BYTES = 512 * 1024;

export class HandIn {
  #status = h("div", { class: "stack outcome", role: "status" });
  #allowance = h("small", { class: "muted" });
  /** The version whose check or fate is shown. */
  #followed = "";

  /** @param {Azul.GetLeagueResponse} league @param {() => unknown} refresh @param {AbortSignal} signal */
  constructor(league, refresh, signal) {
    this.refresh = refresh;
    this.signal = signal;
    const label = [frieze(), h("b", {}, w.dropBot), h("small", {}, w.dropLimit(league.archiveMb))];
    const target = fileTarget(label, ".zip,.py", (file) => this.#send(file));
    this.element = league.closed
      ? card(w.handIn, [], nothing(w.closed), this.#status)
      : card(w.handIn, [this.#allowance], target, this.#status, terms(league));
    this.element.classList.add("hand-in");
  }

  /** The newest version's check is shown wherever it was handed in, and so is a suspension.
   * @param {Azul.GetEntrantResponse} entrant */
  draw({ desk, versions }) {
    this.#allowance.textContent = w.submissionsLeft(desk?.submissionsLeft ?? 0);
    const [newest] = versions;
    if (!newest || newest.status === "VERSION_STATUS_ACCEPTED") return;
    this.#follow(newest.number, newest.status === "VERSION_STATUS_SUSPENDED");
  }

  /** @param {File} file */
  async #send(file) {
    const whole = { filename: file.name, size: String(file.size), requestId: randomText() };
    try {
      for (let offset = 0; ; offset += PART_BYTES) {
        redraw(this.#status, meter(w.uploading, offset, file.size));
        const data = await toBase64(file.slice(offset, offset + PART_BYTES));
        const { version } = await callLeague("Submit", { ...whole, offset, data }, this.signal);
        if (version) return await Promise.all([this.#follow(version.number), this.refresh()]);
      }
    } catch (error) {
      this.signal.throwIfAborted();
      // A folder that is dropped looks like a file, until it is read.
      const why = error instanceof ApiError ? describeRefusal(error) : w.notAFile;
      redraw(this.#status, h("p", { class: "problem" }, why));
    }
  }

  /** @param {number} number */
  async #follow(number, suspended = false) {
    const key = `${number} ${suspended}`;
    if (this.#followed === key) return;
    this.#followed = key;
    for (;;) {
      const reply = await callLeague("GetVersion", { version: number }, this.signal);
      if (this.#followed !== key) return;
      const progress = progressOf(reply);
      redraw(this.#status, progress ?? outcomeOf(reply));
      if (!progress) return this.refresh();
      await pause(400);
    }
  }
}

/** @param {Azul.GetVersionResponse} reply */
function progressOf({ version, waitingBehind, positionsDone, positions }) {
  if (version.status === "VERSION_STATUS_WAITING") return meter(w.waitingBehind(waitingBehind));
  if (version.status === "VERSION_STATUS_BUILDING") return meter(w.building);
  if (version.status === "VERSION_STATUS_CHECKING")
    return meter(w.checking(positions), positionsDone, positions);
  return undefined;
}

/** @param {Azul.GetVersionResponse} reply */
function outcomeOf({ version: { number, status }, failures }) {
  if (status === "VERSION_STATUS_ACCEPTED")
    return h("p", { class: "verdict good" }, w.accepted(number));
  const verdict = status === "VERSION_STATUS_SUSPENDED" ? w.suspended(number) : w.refused(number);
  return [h("p", { class: "verdict bad" }, verdict), ...failures.map(failureOf)];
}

/** With no `value`, it only shows that work goes on.
 * @param {string} label @param {number} [value] @param {number} [max] */
function meter(label, value, max) {
  return h("label", { class: "meter" }, label, h("progress", { value, max }));
}

/** @param {Azul.GetLeagueResponse} league */
function terms({ grpcPort, packages, memoryMb, startupSeconds, deadline }) {
  const tls = location.protocol === "https:" ? " --tls" : "";
  const command = `azul submit ./my-bot --server ${location.hostname}:${grpcPort}${tls} --token LINK`;
  return h(
    "details",
    {},
    h("summary", {}, w.termsTitle),
    h(
      "div",
      { class: "stack" },
      deadline && h("p", {}, w.closesAt(moment(deadline))),
      h("p", {}, w.limits(memoryMb, startupSeconds)),
      verbatim(packages.join("\n"), w.packages),
      h("p", {}, w.fromTerminal),
      verbatim(command, w.command),
    ),
  );
}
