// Asks for a record to replay, as a file or as pasted text. The server reads it, as `azul replay` would.

import { ApiError, call } from "../api/client.js";
import { clauses, describeError, isolate } from "../text/describe.js";
import { t } from "../text/language.js";
import { field, openDialog } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { forget, recall, remember } from "../ui/storage.js";

/** The limit of `ReadRecords`. */
const MAX_BYTES = 500_000;

/** @param {AbortSignal} signal */
export function askForRecord(signal) {
  const text = h("textarea", {
    rows: 8,
    required: true,
    dir: "ltr",
    spellcheck: "false",
    wrap: "off",
  });
  const chooser = h("input", { type: "file" });
  const problem = h("p", { class: "problem", role: "alert" });
  const games = h("ul", { class: "matches" });

  // What was typed outlasts Esc, a reload, and a click beside the dialog.
  text.value = recall("draft", "");
  text.addEventListener("input", () => (remember("draft", text.value), games.replaceChildren()));
  chooser.addEventListener("change", async () => {
    const file = chooser.files?.[0];
    if (!file) return;
    const reply = await read(file);
    if (reply) text.value = reply.text;
    if (reply && (reply.problem || reply.games.length > 1)) offer(reply);
  });

  /** @param {Blob} data */
  async function read(data) {
    games.replaceChildren();
    problem.textContent = data.size > MAX_BYTES ? t.recordTooLarge : "";
    if (data.size > MAX_BYTES) return undefined;
    try {
      return await call("RulesService/ReadRecords", { data: await base64(data) }, signal);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      problem.textContent = describeError(error);
    }
  }

  /** Points at the mistake, if there is one, and lists the games that could be read.
   * @param {Azul.ReadRecordsResponse} reply */
  function offer(reply) {
    games.replaceChildren(...reply.games.map(gameRow));
    if (!reply.problem) return games.querySelector("a")?.focus();
    problem.textContent = t.onLine(reply.problemLine, isolate(reply.problem));
    selectLine(text, reply.problemLine);
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const reply = await read(new Blob([text.value]));
    if (!reply) return;
    if (reply.problem || reply.games.length > 1) return offer(reply);
    forget("draft");
    location.hash = recordLink(reply.games[0].record);
  }

  const send = h("button", { class: "button primary" }, t.replay);
  const parts = [field(t.recordFile, chooser), field(t.recordText, text), problem, games, send];
  openDialog(t.openRecord, h("form", { class: "stack", onsubmit }, parts));
}

/** The link holds the whole record, so it shows the same game to anyone. @param {string} record */
export function recordLink(record) {
  return `#/record?${new URLSearchParams({ text: record })}`;
}

/** @param {Azul.RecordedGame} game @param {number} index */
function gameRow({ record, players, scores }, index) {
  const names = players.map((name, seat) => `${isolate(name)} ${scores[seat]}`);
  const about = h("span", { class: "about" }, clauses(...names));
  const link = h("a", { href: recordLink(record) }, h("b", {}, t.game(index + 1)), about);
  return h("li", {}, link);
}

/** @param {HTMLTextAreaElement} box @param {number} number From 1. */
function selectLine(box, number) {
  const lines = box.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  box.focus();
  box.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  const lineHeight = parseFloat(getComputedStyle(box).lineHeight);
  box.scrollTo(0, (number - 0.5) * lineHeight - box.clientHeight / 2);
}

/** @param {Blob} data */
async function base64(data) {
  const bytes = new Uint8Array(await data.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
