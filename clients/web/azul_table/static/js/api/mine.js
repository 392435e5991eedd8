// Reads the matches that were created or joined in this browser.

import { recall, remember } from "../ui/storage.js";
import { ApiError, callOnce } from "./client.js";
import { accessTo, matchesHere } from "./wallet.js";

/**
 * What was last seen of a match. It spares reading the many that are long over.
 * @typedef {{over: boolean, timed: boolean, createTime: string}} Seen
 */

/** A finished match changes only when somebody asks for a rematch, so it is read less often. */
const FINISHED_MILLISECONDS = 10_000;

/** @type {Map<string, {match: Azul.Match | null, until: number}>} null if a match can't be read. */
const settled = new Map();

/**
 * Every unfinished match, and the newest finished ones. `more` says whether older ones were left out.
 * @param {number} finished How many finished ones to read. @param {AbortSignal} signal
 */
export async function readMine(finished, signal) {
  const ids = matchesHere().sort((a, b) => seen(b).createTime.localeCompare(seen(a).createTime));
  const matches = [];
  let more = false;
  for (const id of ids) {
    if (seen(id).over && finished <= 0) {
      more ||= settled.get(id)?.match !== null;
      continue;
    }
    const match = await read(id, signal);
    if (match) matches.push(match);
    if (match?.result) finished--;
  }
  return { matches, more };
}

/** The unfinished matches that have a clock. @param {string} except @param {AbortSignal} signal */
export async function readMineTimed(except, signal) {
  const matches = [];
  for (const id of matchesHere()) {
    const match = id !== except && seen(id).timed && !seen(id).over && (await read(id, signal));
    if (match && match.clock && !match.result) matches.push(match);
  }
  return matches;
}

/** @param {string} id @returns {Seen} */
function seen(id) {
  return recall(`seen.${id}`, { over: false, timed: true, createTime: "" });
}

/** @param {string} id @param {AbortSignal} signal */
async function read(id, signal) {
  const known = settled.get(id);
  if (known && known.until > performance.now()) return known.match;
  try {
    const { match } = await callOnce("MatchService/GetMatch", accessTo(id), signal);
    const { result, clock, createTime = "" } = match;
    remember(`seen.${id}`, { over: Boolean(result), timed: Boolean(clock), createTime });
    if (result) settled.set(id, { match, until: performance.now() + FINISHED_MILLISECONDS });
    return match;
  } catch (error) {
    const gone = ["MATCH_NOT_FOUND", "WRONG_TOKEN"];
    if (!(error instanceof ApiError && gone.includes(error.reason))) throw error;
    // Its tokens are kept, since a server with other data may be at this address for a while.
    remember(`seen.${id}`, { ...seen(id), timed: false });
    settled.set(id, { match: null, until: Infinity });
    return null;
  }
}
