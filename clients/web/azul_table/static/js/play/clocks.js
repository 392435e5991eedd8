// Counts down from the times that the server last gave. Only the server says who is late.

const LOW_SECONDS = 10;

export class Clocks {
  /** @type {Azul.Match | undefined} */
  #match;
  #since = 0;

  /** @param {import("../table/table.js").Table} table @param {AbortSignal} signal */
  constructor(table, signal) {
    this.table = table;
    const timer = setInterval(() => this.#draw(), 250);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** @param {Azul.Match} match Just read from the server. */
  set(match) {
    this.#match = match;
    this.#since = performance.now();
    this.#draw();
  }

  #draw() {
    if (!this.#match?.clock) return;
    const { seats, state, secondsLeft, clock } = this.#match;
    const passed = (performance.now() - this.#since) / 1000;
    this.table.boards.forEach((board, seat) => {
      const running = secondsLeft !== undefined && seat === state.toMove;
      const left = running
        ? secondsLeft - passed
        : (seats[seat].reserveSeconds ?? clock.moveSeconds);
      const seconds = Math.max(0, Math.ceil(left));
      board.clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
      board.clock.classList.toggle("running", running);
      board.clock.classList.toggle("low", running && seconds <= LOW_SECONDS);
    });
  }
}
