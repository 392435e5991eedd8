// The league's pages call `LeagueService` and nothing else.

import { call, pause } from "../api/client.js";

/** @typedef {keyof Azul.Calls extends infer Path ? Path extends `LeagueService/${infer Name}` ? Name : never : never} Method */

/** What a card needs in order to act. @typedef {{refresh: () => unknown, signal: AbortSignal}} Desk */

/**
 * Makes a call, and repeats it until the server answers.
 * @template {Method} Name
 * @param {Name} name @param {Azul.Calls[`LeagueService/${Name}`]["request"]} request
 * @param {AbortSignal} signal
 */
export function callLeague(name, request, signal) {
  return call(/** @type {const} */ (`LeagueService/${name}`), request, signal);
}

const REFRESH_MILLISECONDS = 3000;

/**
 * Draws what `read` gives, and draws it again whenever it has changed, until the page is left.
 * Returns a function that looks at once, for use after a change.
 * @template Data
 * @param {() => Promise<Data>} read @param {(data: Data) => void} draw @param {AbortSignal} signal
 */
export async function keepFresh(read, draw, signal) {
  let drawn = "";
  let asked = 0;

  async function refresh() {
    const number = ++asked;
    const data = await read();
    const text = JSON.stringify(data);
    // A slow answer must not replace a newer one.
    if (number !== asked || text === drawn) return;
    drawn = text;
    draw(data);
  }

  async function watch() {
    for (;;) {
      await pause(REFRESH_MILLISECONDS);
      if (signal.aborted) return;
      if (!document.hidden) await refresh();
    }
  }

  await refresh();
  watch();
  return refresh;
}

/** JSON carries bytes in base 64. @param {Blob} blob */
export async function toBase64(blob) {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** @param {string} text */
export function fromBase64(text) {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}
