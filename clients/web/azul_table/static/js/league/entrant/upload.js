// Sends an entry to the league. An upload goes on when its page is left for another of the league's.

import { ApiError, randomText } from "../../api/client.js";
import { notify } from "../../ui/controls.js";
import { callLeague, toBase64 } from "../calls.js";
import { describeRefusal, w } from "../text/words.js";
import { ownToken } from "../token.js";

/** In base 64, a part still fits in the largest request. */
const PART_BYTES = 512 * 1024;

/**
 * How an upload stands. It is over once it has a `reply` or a `problem`.
 * @typedef {{entry: string, sent: number, size: number, reply?: Azul.SubmitResponse, problem?: string}} Upload
 */

/** Fires a `CustomEvent` named `change`, with an `Upload`. A page that shows it cancels the event. */
export const uploads = new EventTarget();

/** @type {Set<{token: string, stop: AbortController}>} */
const underWay = new Set();

/** @param {File} file @param {string} entry @param {boolean} byOrganizer */
export async function upload(file, entry, byOrganizer) {
  const entrant = byOrganizer ? entry : "";
  const whole = { filename: file.name, size: String(file.size), requestId: randomText(), entrant };
  const running = { token: ownToken(), stop: new AbortController() };
  /** @param {Partial<Upload>} news */
  function tell(news) {
    const detail = { entry, sent: 0, size: file.size, ...news };
    return !uploads.dispatchEvent(new CustomEvent("change", { detail, cancelable: true }));
  }
  underWay.add(running);
  try {
    for (let offset = 0; ; offset += PART_BYTES) {
      tell({ sent: offset });
      const data = await toBase64(file.slice(offset, offset + PART_BYTES));
      const reply = await callLeague("Submit", { ...whole, offset, data }, running.stop.signal);
      if (!reply.version) continue;
      if (!tell({ reply })) notify(w.handedIn(reply.version.number), 8000);
      return;
    }
  } catch (error) {
    // A folder that is dropped looks like a file, until it is read.
    const why = error instanceof ApiError ? describeRefusal(error) : w.notAFile;
    const problem = running.stop.signal.aborted ? w.uploadStopped : why;
    if (!tell({ problem })) notify(`${w.notHandedIn} ${problem}`, 20_000);
  } finally {
    underWay.delete(running);
  }
}

/** Call it before this tab acts for someone else, who must not get the rest of an upload. */
export function stopUploads(nextToken = "") {
  for (const { token, stop } of underWay) if (token !== nextToken) stop.abort();
}

addEventListener("beforeunload", (event) => underWay.size && event.preventDefault());
