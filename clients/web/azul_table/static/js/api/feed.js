// Follows a match's events with the long poll.

import { ApiError, callOnce, pause } from "./client.js";

/** Short, because a poll whose connection has died is only noticed when its answer is overdue. */
const WAIT_SECONDS = 4;

/**
 * Yields the frames after an event, in batches that may be empty, until the match is over and has
 * a rematch. `null` means that the poll failed: read the match again, which waits for the server or
 * says what is wrong.
 * @param {{matchId: string, token: string}} access
 * @param {() => number} lastSeen Gives the number of that event, before each poll.
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Azul.Frame[] | null>}
 */
export async function* follow(access, lastSeen, signal) {
  for (;;) {
    // A browser gives a host six connections for all its tabs, so a hidden tab holds none open.
    const hidden = document.hidden;
    const poll = new AbortController();
    const either = AbortSignal.any([signal, poll.signal]);
    document.addEventListener("visibilitychange", () => poll.abort(), { signal: either });
    try {
      const waitSeconds = hidden ? 0 : WAIT_SECONDS;
      const after = lastSeen();
      const request = { ...access, after, withState: true, untilRematch: true, waitSeconds };
      const { frames, over } = await callOnce("MatchService/PollEvents", request, either);
      yield frames;
      if (over) return;
      if (hidden && !either.aborted) await Promise.race([pause(2000), aborted(either)]);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof ApiError) {
        await pause(500);
        yield null;
      } else if (!poll.signal.aborted) throw error;
    } finally {
      poll.abort();
    }
  }
}

/** @param {AbortSignal} signal */
function aborted(signal) {
  return new Promise((resolve) => signal.addEventListener("abort", resolve));
}
