// Asks for a record to replay, as a file or as pasted text.

import { call } from "../api/client.js";
import { describeError } from "../text/describe.js";
import { t } from "../text/language.js";
import { field, openDialog } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { remember } from "../ui/storage.js";

const MAX_BYTES = 1_000_000;

/** @param {AbortSignal} signal */
export function askForRecord(signal) {
  const text = h("textarea", { rows: 8, required: true, dir: "ltr", spellcheck: "false" });
  const problem = h("p", { class: "problem", role: "alert" });
  const chooser = h("input", { type: "file" });
  chooser.addEventListener("change", async () => {
    const file = chooser.files?.[0];
    problem.textContent = file && file.size > MAX_BYTES ? t.recordTooLarge : "";
    if (file && file.size <= MAX_BYTES)
      text.value = decode(new Uint8Array(await file.arrayBuffer()));
  });

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    try {
      // Checked here, where a mistake can still be corrected.
      await call("MatchService/Replay", { record: text.value }, signal);
      remember("record", text.value);
      location.hash = "#/record";
    } catch (error) {
      problem.textContent = describeError(error);
    }
  }

  const send = h("button", { class: "button primary" }, t.replay);
  openDialog(
    t.openRecord,
    h(
      "form",
      { class: "stack", onsubmit },
      field(t.recordFile, chooser),
      field(t.recordText, text),
      problem,
      send,
    ),
  );
}

/** Windows saves text as UTF-16 too, and marks that in the first byte. @param {Uint8Array} bytes */
function decode(bytes) {
  return new TextDecoder({ 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8").decode(bytes);
}
