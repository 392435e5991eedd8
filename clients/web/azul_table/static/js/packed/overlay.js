// A dialog over a host page that is open for as long as the address has a certain parameter. So a
// link or a reload opens it, and Back closes it without leaving the page.

import "../ui/clicks.js";
import { addressWith, parameters } from "../ui/address.js";

/** Sets parameters as a new entry of the history. @param {Record<string, string | undefined>} changes */
export function openOverlay(changes) {
  history.pushState({ overlay: true }, "", addressWith(changes));
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * @param {string[]} names The parameter that opens it, then any others that belong to it.
 * @param {(value: string) => HTMLDialogElement | undefined} build Gives none for a value it doesn't know.
 * @param {string} cover The parameter of a dialog that lies over this one. Since the dialog that opens
 * last is on top, this one waits until that one has closed.
 */
export function followAddress(names, build, cover = "") {
  /** @type {HTMLDialogElement | undefined} */
  let dialog;
  /** @type {string | null} */
  let shown = null;

  function update() {
    const value = parameters().get(names[0]);
    if (value === shown || (value !== null && parameters().has(cover))) return;
    shown = value;
    const old = dialog;
    dialog = value === null ? undefined : build(value);
    old?.close();
    old?.remove();
    if (!dialog) return;
    dialog.addEventListener("close", ({ target }) => target === dialog && leave());
    document.body.append(dialog);
    dialog.showModal();
  }

  function leave() {
    if (history.state?.overlay) return history.back();
    // The page was opened at this address, so going back would leave it.
    const without = Object.fromEntries(names.map((name) => [name, undefined]));
    history.replaceState(null, "", addressWith(without));
    dispatchEvent(new PopStateEvent("popstate"));
  }

  addEventListener("popstate", update);
  update();
}
