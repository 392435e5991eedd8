// Counts down from the times that the server last gave. Only the server says who is late.

import { connection } from "../api/client.js";

const LOW_SECONDS = 10;

export class Clocks {
  /** @type {Azul.Match | undefined} */
  #match;
  #since = 0;
  /** @type {number | undefined} When the server went out of reach, until it gives the times anew. */
  #lostAt;

  /** @param {import("../table/table.js").Table} table @param {AbortSignal} signal */
  constructor(table, signal) {
    this.table = table;
    const timer = setInterval(() => this.#draw(), 250);
    signal.addEventListener("abort", () => clearInterval(timer));
    const onChange = () => connection.online || (this.#lostAt ??= performance.now());
    connection.addEventListener("change", onChange, { signal });
  }

  /** Whether the times are unknown. A server that is away forgives that time, so none is counted. */
  get stale() {
    return this.#lostAt !== undefined;
  }

  /** @param {Azul.Match} match Just read from the server. */
  set(match) {
    [this.#match, this.#since, this.#lostAt] = [match, performance.now(), undefined];
    this.#draw();
  }

  #draw() {
    if (!this.#match?.clock) return;
    const { seats, state, toMove, secondsLeft, clock } = this.#match;
    const passed = ((this.#lostAt ?? performance.now()) - this.#since) / 1000;
    this.table.boards.forEach((board, seat) => {
      const due = secondsLeft !== undefined && seat === state.toMove;
      // `toMove` is absent while the match is paused.
      const running = due && toMove !== undefined;
      const left = due
        ? secondsLeft - (running ? passed : 0)
        : (seats[seat].reserveSeconds ?? clock.moveSeconds);
      board.clock.textContent = clockFace(Math.max(0, Math.ceil(left)));
      board.clock.classList.toggle("running", running && !this.stale);
      board.clock.classList.toggle("low", running && !this.stale && left <= LOW_SECONDS);
      board.clock.classList.toggle("stale", this.stale);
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
