// Draws each seat's score through a game.

import { t } from "../text/language.js";
import { svg } from "../ui/dom.js";

export class Chart {
  /** @param {Azul.GameState[]} states One a step of the replay. */
  constructor(states) {
    this.states = states;
    const scores = states.flatMap((state) => state.boards.map((board) => board.score));
    this.top = Math.max(10, Math.ceil(Math.max(...scores) / 10) * 10);
    this.cursor = svg("line", { class: "cursor", y1: 0, y2: "100%" });
    this.marks = svg("g");

    const lines = states[0].boards.map((_, seat) => {
      const points = states.map((_, step) => `${this.#x(step)},${this.#y(step, seat)}`).join(" ");
      return svg("polyline", { points, "data-seat": seat });
    });
    const starts = [...states.keys()].filter(
      (step) => states[step].round !== states[step - 1]?.round,
    );
    const rounds = starts
      .filter((_, index) => index % Math.ceil(starts.length / 7) === 0)
      .flatMap((step) => [
        svg("line", { x1: `${this.#x(step)}%`, x2: `${this.#x(step)}%`, y1: 0, y2: "100%" }),
        svg(
          "text",
          { x: `${this.#x(step)}%`, y: 10, dx: 5 },
          !step && svg("tspan", { class: "legend" }, `${t.roundWord} `),
          states[step].round,
        ),
      ]);
    // Scores start low, so the top left corner is always free.
    const legend = lines.flatMap((_, seat) => [
      svg("line", { x1: 5 + 38 * seat, x2: 25 + 38 * seat, y1: 22, y2: 22, "data-seat": seat }),
      svg("text", { x: 28 + 38 * seat, y: 26 }, seat + 1),
    ]);
    this.element = svg(
      "svg",
      { class: "chart", role: "img", "aria-label": t.scoreChart },
      rounds,
      svg("text", { x: "100%", y: 10, dx: 5 }, this.top),
      svg("g", { class: "legend" }, legend),
      svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, lines),
      this.marks,
      this.cursor,
    );
  }

  /** @param {number} step */
  point(step) {
    for (const end of ["x1", "x2"]) this.cursor.setAttribute(end, `${this.#x(step)}%`);
  }

  /** Marks a costly move on its seat's line. @param {number} step @param {number} seat */
  mark(step, seat) {
    const place = { cx: `${this.#x(step)}%`, cy: `${this.#y(step, seat)}%` };
    this.marks.append(svg("circle", { class: "mistake", r: 4.5, "data-seat": seat, ...place }));
  }

  /** @param {number} step */
  #x(step) {
    return (100 * step) / Math.max(1, this.states.length - 1);
  }

  /** @param {number} step @param {number} seat */
  #y(step, seat) {
    return 98 - (94 * this.states[step].boards[seat].score) / this.top;
  }
}
