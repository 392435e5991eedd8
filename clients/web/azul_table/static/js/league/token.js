// The token of this tab. Each tab keeps its own, so that a second link, opened in the same browser,
// does not change whom the first tab acts for. A new tab starts with the one that was used last.

import { hooks } from "../api/client.js";
import { forget, recall, remember } from "../ui/storage.js";

/** @template T @param {string} name @returns {T | undefined} */
export function recallInTab(name) {
  try {
    return JSON.parse(sessionStorage[`azul.1.${name}`]);
  } catch {
    return undefined;
  }
}

/** @param {string} name @param {unknown} value */
export function rememberInTab(name, value) {
  try {
    sessionStorage[`azul.1.${name}`] = JSON.stringify(value);
  } catch {
    // Storage is refused or full, so the value lasts only until a reload.
  }
}

/** A sign-out in any tab ends the tokens of all: `signOuts` is their count when this one came.
 * @type {{token: string, signOuts: number}} */
let own = recallInTab("key") ?? { token: "", signOuts: 0 };

export function ownToken() {
  return own.signOuts === recall("signOuts", 0) ? own.token : "";
}

/** @param {string} token */
export function useToken(token) {
  own = { token, signOuts: recall("signOuts", 0) };
  rememberInTab("key", own);
}

/** Lets new tabs start with this tab's token. */
export function keepToken() {
  remember("key", ownToken());
}

/** For a token that no longer works. */
export function dropToken() {
  if (recall("key", "") === ownToken()) forget("key");
  useToken("");
}

export function signOut() {
  forget("key");
  remember("signOuts", recall("signOuts", 0) + 1);
}

useToken(ownToken() || recall("key", ""));
hooks.key = ownToken;
