// The keyboard's shortcuts during a match. They go by a key's place, so they work in any layout.

import { all, isShortcut } from "../ui/dom.js";

/** @type {Record<string, number>} */
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/**
 * @param {import("../table/table.js").Table} table @param {import("./picker.js").Picker} picker
 * @param {HTMLButtonElement} hint @param {AbortSignal} signal
 */
export function listenForKeys(table, picker, hint, signal) {
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (!isShortcut(event)) return;
    const code = event.code.replace(/^Numpad(?=\d)/, "Digit");
    const choices = picker.choices();
    if (event.key in ARROWS && choices.length) {
      const focused = choices.findIndex((choice) => choice === document.activeElement);
      choices.at(focused < 0 ? 0 : (focused + ARROWS[event.key]) % choices.length)?.focus();
      event.preventDefault();
    } else if (event.repeat) {
      // A key that is held down must not choose for the next turn too.
    } else if (code === "Escape") {
      if (table.element.matches(".scoring")) table.motion.skip();
      else picker.release();
    } else if (code === "KeyH") {
      if (!hint.hidden) hint.click();
    } else {
      all(table.element, "[data-key]")
        .find((place) => place.dataset.key === code)
        ?.click();
    }
  }
  document.addEventListener("keydown", onKey, { signal });
}
