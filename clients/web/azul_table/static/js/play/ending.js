// The result of a live match, with what its players can do next.

import { dropWallet } from "../api/wallet.js";
import { showResult } from "../table/result.js";
import { t } from "../text/language.js";
import { notify } from "../ui/controls.js";
import { h, update } from "../ui/dom.js";
import { drawRematch, hasRematchBegun } from "./rematch.js";

export class Ending {
  #rematch = h("div");
  #shown = false;

  /** @param {import("../table/table.js").Table} table @param {AbortSignal} signal */
  constructor(table, signal) {
    this.table = table;
    this.signal = signal;
  }

  /** @param {Azul.Match} match @param {Azul.Result} result */
  show(match, result) {
    const { table } = this;
    if (this.#shown) return;
    this.#shown = true;
    if (isUnplayedRematch(match)) {
      // The match that was played says why, and can ask again.
      notify(t.rematchOff);
      dropWallet(match.id);
      return location.replace(`#/match/${match.rematchOf}`);
    }
    const link = (/** @type {string} */ href, /** @type {string} */ label) =>
      h("a", { class: "button", href, "data-focus": label }, label);
    const links = [link(`#/replay/${match.id}`, t.replay), link("#/", t.newMatch)];
    showResult(table, result, this.#rematch, h("div", { class: "row" }, links));
    table.motion.reveal(table.overlay);
    // The tile or the button that had the focus is gone.
    const focused = document.activeElement;
    if (focused === document.body || table.actions.contains(focused))
      table.overlay.querySelector("h2")?.focus({ preventScroll: true });
  }

  /** Keeps the offer of a rematch up to date, and says whether it can still change.
   * @param {Azul.Match} match */
  async refresh(match) {
    if (isUnplayedRematch(match)) return false;
    const begun = await hasRematchBegun(match, this.signal);
    update(this.#rematch, [drawRematch(match, begun, this.signal)]);
    return !begun;
  }
}

/** @param {Azul.Match} match */
function isUnplayedRematch({ rematchOf, seats }) {
  return Boolean(rematchOf) && seats.some(({ name }) => !name);
}
