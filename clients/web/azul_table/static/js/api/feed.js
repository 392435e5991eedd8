// Follows a match's events over a WebSocket. Whenever that is lost, one long poll takes its place
// before the next try. So a refusal is found out, and a proxy that carries no WebSocket still works.

import { recall } from "../ui/storage.js";
import { ApiError, callOnce, connection, pause } from "./client.js";

/** The longest that a page goes without reading the match, which is how it notices an outage. */
const QUIET_SECONDS = 4;
/** The server sends a heartbeat after 20 seconds of silence. */
const SILENT_SECONDS = 45;

/**
 * @typedef {object} Follower
 * @property {() => {matchId: string, token: string}} access
 * @property {() => number} lastSeen Gives the number of the last event that has been handled.
 * @property {() => boolean} isBehind Whether the match is known to have later ones.
 */

/**
 * Yields the frames after the last one seen, in batches. An empty batch comes every few seconds.
 * `null` means that the server failed: read the match again, which waits for it or says what is wrong.
 * @param {Follower} follower @param {AbortSignal} signal
 * @returns {AsyncGenerator<Azul.Frame[] | null>}
 */
export async function* follow(follower, signal) {
  for (;;) {
    yield* watch(follower, signal);
    try {
      const request = { ...requestOf(follower), waitSeconds: QUIET_SECONDS };
      const { frames, over } = await callOnce("MatchService/PollEvents", request, signal);
      yield frames;
      if (over) await pause(500 * QUIET_SECONDS);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      await pause(500);
      yield null;
    }
  }
}

/** @param {Follower} follower */
function requestOf({ access, lastSeen }) {
  return { ...access(), after: lastSeen(), withState: true, untilRematch: true };
}

/** Ends when its socket is closed, or has died with no word.
 * @param {Follower} follower @param {AbortSignal} signal */
async function* watch(follower, signal) {
  signal.throwIfAborted();
  const request = requestOf(follower);
  const socket = openSocket("MatchService/WatchMatch");
  /** @type {Azul.Frame[]} */
  const frames = [];
  let heardAt = performance.now();
  let wake = () => {};
  socket.onopen = () => socket.send(JSON.stringify(request));
  socket.onclose = () => wake();
  socket.onmessage = ({ data }) => {
    heardAt = performance.now();
    const frame = JSON.parse(data);
    if (frame.event) (frames.push(frame), wake());
  };
  const ended = new AbortController();
  const close = () => (ended.abort(), wake(), hangUp(socket));
  signal.addEventListener("abort", close, { signal: ended.signal });
  connection.addEventListener("change", close, { signal: ended.signal });
  const isLive = () => !ended.signal.aborted && socket.readyState <= WebSocket.OPEN;

  try {
    while (frames.length || isLive()) {
      const behind = follower.isBehind();
      if (!frames.length) {
        const heard = new Promise((resolve) => (wake = () => resolve(undefined)));
        await Promise.race([heard, pause(behind ? 1000 : 1000 * QUIET_SECONDS)]);
      }
      signal.throwIfAborted();
      const dead = behind || performance.now() - heardAt > 1000 * SILENT_SECONDS;
      if (!frames.length && (dead || !isLive())) return;
      yield frames.splice(0);
      // The token is another once a seat has been taken here, and it is what shows us as connected.
      if (follower.access().token !== request.token) return;
    }
  } finally {
    close();
  }
}

/** A browser can set no header on a WebSocket, so a key travels as a subprotocol. @param {string} method */
function openSocket(method) {
  const key = btoa(recall("key", "")).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const address = new URL(`azul.v1.${method}`, location.href).href.replace(/^http/, "ws");
  return new WebSocket(address, key ? ["azul", `bearer.${key}`] : ["azul"]);
}

/** Closing a socket that is still connecting counts as an error, so that waits until it is open.
 * @param {WebSocket} socket */
function hangUp(socket) {
  if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
  else socket.close();
}

/** Keeps a watch open for no other end than that a seat counts as connected.
 * @param {string} matchId @param {string} token @param {number} seen @param {AbortSignal} signal */
export async function stayConnected(matchId, token, seen, signal) {
  const follower = {
    access: () => ({ matchId, token }),
    lastSeen: () => seen,
    isBehind: () => false,
  };
  for await (const frames of follow(follower, signal)) {
    if (!frames) await pause(1000 * QUIET_SECONDS);
    seen = frames?.at(-1)?.event.number ?? seen;
  }
}
