// Counts down from the times that the server last gave. Only the server says who is late.

import { connection } from "../api/client.js";
import { t } from "../text/language.js";
import { h } from "../ui/dom.js";

const LOW_SECONDS = 10;

export class Clocks {
  /** @type {Azul.Match | undefined} */
  #match;
  #since = 0;
  /** Whether the server has been out of reach since it last gave the times. */
  #stale = false;
  #warning = h("p", {}, t.clockMayRun);

  /** @param {import("../table/table.js").Table} table @param {AbortSignal} signal */
  constructor(table, signal) {
    this.table = table;
    const timer = setInterval(() => this.#draw(), 250);
    signal.addEventListener("abort", () => clearInterval(timer));
    connection.addEventListener("change", () => (this.#stale ||= !connection.online), { signal });
  }

  /** @param {Azul.Match} match Just read from the server. */
  set(match) {
    [this.#match, this.#since, this.#stale] = [match, performance.now(), false];
    this.#draw();
  }

  #draw() {
    if (!this.#match?.clock) return;
    const { seats, state, toMove, secondsLeft, heldSeconds, clock } = this.#match;
    const passed = Math.max(0, (performance.now() - this.#since) / 1000 - heldSeconds);
    // A server that is away forgives that time, but one that is only out of this page's reach does
    // not. The page can't tell which it is, so it counts on, and shows the least that is left.
    const unsure = this.#stale && toMove !== undefined;
    if (!unsure) this.#warning.remove();
    else if (!this.#warning.isConnected) this.table.notices.append(this.#warning);
    this.table.boards.forEach((board, seat) => {
      const due = secondsLeft !== undefined && seat === state.toMove;
      // `toMove` is absent while the match is paused.
      const running = due && toMove !== undefined;
      const left = due
        ? secondsLeft - (running ? passed : 0)
        : (seats[seat].reserveSeconds ?? clock.moveSeconds);
      const face = clockFace(Math.max(0, Math.ceil(left)));
      board.clock.textContent = running && unsure ? `≥ ${face}` : face;
      board.clock.classList.toggle("running", running && !unsure);
      board.clock.classList.toggle("low", running && !unsure && left <= LOW_SECONDS);
      board.clock.classList.toggle("stale", running && unsure);
    });
  }
}

/** @param {number} seconds */
function clockFace(seconds) {
  const twoDigits = (/** @type {number} */ count) =>
    String(Math.floor(count) % 60).padStart(2, "0");
  const hours = Math.floor(seconds / 3600);
  const start = hours ? `${hours}:${twoDigits(seconds / 60)}` : Math.floor(seconds / 60);
  return `${start}:${twoDigits(seconds)}`;
}
