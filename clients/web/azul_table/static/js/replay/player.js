// Steps a table through the frames of a game, at once or with motion.

import { animate } from "../table/animate.js";
import { showResult } from "../table/result.js";
import { describeMove } from "../text/describe.js";
import { t } from "../text/language.js";

/** The frames worth stopping at. A game that begins with no deal begins with its first state.
 * @param {Azul.ReplayResponse} replay @returns {Azul.Frame[]} */
export function stepsOf({ start, frames }) {
  const steps = frames.filter(
    ({ event }) => event.dealt || event.moved || event.forfeited || event.ended,
  );
  return steps[0]?.event.dealt ? steps : [{ event: { number: 0 }, state: start }, ...steps];
}

export class Player {
  step = 0;
  playing = false;
  #wanted = 0;
  #moving = false;

  /** @param {import("../table/table.js").Table} table @param {Azul.Frame[]} steps @param {() => void} onchange */
  constructor(table, steps, onchange) {
    this.table = table;
    this.steps = steps;
    this.onchange = onchange;
  }

  /** Stops playing, and goes to a step: with motion if it is the next one. @param {number} step */
  seek(step, withMotion = false) {
    this.playing = false;
    this.#wanted = Math.max(0, Math.min(step, this.steps.length - 1));
    if (this.#moving) this.table.motion.skip();
    else if (withMotion && this.#wanted === this.step + 1) this.#advance();
    else this.#settle();
  }

  /** @param {number} count */
  move(count) {
    this.seek(this.#wanted + count, true);
  }

  toggle() {
    if (this.playing) return this.seek(this.step);
    if (this.step === this.steps.length - 1) this.seek(0);
    this.playing = true;
    if (this.#moving) this.onchange();
    else this.#advance();
  }

  async #advance() {
    this.#moving = true;
    const { table, steps } = this;
    while (this.step < steps.length - 1) {
      this.#wanted = ++this.step;
      this.#announce();
      await animate(table, steps[this.step]);
      if (this.playing) await table.motion.wait(650);
      if (!this.playing || !table.element.isConnected) break;
    }
    this.#moving = this.playing = false;
    table.motion.resume();
    this.#settle();
  }

  #settle() {
    this.step = this.#wanted;
    this.table.show(this.steps[this.step].state);
    this.#announce();
  }

  #announce() {
    const { table } = this;
    const { event, state } = this.steps[this.step];
    const { moved, forfeited, ended } = event;
    const gone = this.steps.slice(0, this.step + 1).map((frame) => frame.event.forfeited?.seat);
    table.showSeats(
      table.seats.map((seat, index) => ({ ...seat, forfeited: gone.includes(index) })),
    );
    table.overlay.replaceChildren();
    table.spotlight(moved?.seat);
    if (moved) table.enlarge(moved.seat);
    if (ended) showResult(table, ended.result);
    else if (moved)
      table.say(
        t.moveOf(moved.turn + 1, this.moves),
        describeMove(table.nameOf(moved.seat), moved),
      );
    else if (forfeited)
      table.say(t.forfeits(table.nameOf(forfeited.seat), forfeited.reason), forfeited.detail);
    else table.say(t.round(state.round), t.turnOf(table.nameOf(state.toMove)));
    this.onchange();
  }

  get moves() {
    return this.steps.filter(({ event }) => event.moved).length;
  }
}
