// Steps a table through the frames of a game, at once or with motion.

import { animate } from "../table/animate.js";
import { showResult } from "../table/result.js";
import { roundsOf } from "../table/rounds.js";
import {
  clauses,
  describeChoice,
  describeDuration,
  describeFailure,
  describeMove,
  describeNews,
} from "../text/describe.js";
import { t } from "../text/language.js";

/** @typedef {import("./steps.js").Step} Step */
/** @typedef {{move: Azul.Move, rank: number, headline: string}} Suggestion `rank` is among the candidates. */

export class Player {
  step = 0;
  playing = false;
  #wanted = 0;
  #moving = false;
  /** @type {Suggestion | undefined} Shown in place of the step's own move. */
  suggestion;

  /** @param {import("../table/table.js").Table} table @param {Step[]} steps @param {() => void} onchange */
  constructor(table, steps, onchange) {
    this.table = table;
    this.steps = steps;
    this.onchange = onchange;
  }

  /** Stops playing, and goes to a step: with motion if it is the next one. @param {number} step */
  seek(step, withMotion = false) {
    this.playing = false;
    this.suggestion = undefined;
    this.#wanted = Math.max(0, Math.min(step, this.steps.length - 1));
    if (this.#moving) this.table.motion.skip();
    else if (withMotion && this.#wanted === this.step + 1) this.#advance();
    else this.#settle();
  }

  /** Goes to a move's step, but shows the table as it stood before, with another move marked.
   * @param {number} step @param {Suggestion} suggestion */
  suggest(step, suggestion) {
    [this.playing, this.#wanted, this.suggestion] = [false, step, suggestion];
    if (this.#moving) this.table.motion.skip();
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
    // A suggestion leaves the table a move behind.
    this.suggestion = undefined;
    table.show(steps[this.step].state);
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
    const { table, suggestion } = this;
    table.show(this.steps[suggestion ? this.step - 1 : this.step].state);
    if (suggestion) table.pointOut(suggestion.move);
    this.#announce();
  }

  #announce() {
    const { table } = this;
    const { event, state, move = 0 } = this.steps[this.step];
    const { moved, forfeited, warned, reassigned, ended } = event;
    const gone = this.steps.slice(0, this.step + 1).map((frame) => frame.event.forfeited?.seat);
    table.showSeats(
      table.seats.map((seat, index) => ({ ...seat, forfeited: gone.includes(index) })),
    );
    table.overlay.replaceChildren();
    // While a move is on its way, or another is shown in its place, its scoring has not happened.
    const told = this.#moving || this.suggestion ? this.step : this.step + 1;
    table.showRounds(roundsOf(this.steps[0].state, this.steps.slice(0, told)));
    const seat = (moved ?? forfeited ?? warned ?? reassigned)?.seat;
    table.spotlight(seat);
    if (seat !== undefined) table.enlarge(seat);
    if (this.suggestion)
      table.say(this.suggestion.headline, describeChoice(this.suggestion.move, table.state));
    else if (ended) showResult(table, ended.result);
    else if (moved)
      table.say(
        t.moveOf(move + 1, this.moves),
        clauses(
          describeMove(table.nameOf(moved.seat), moved),
          moved.seconds && describeDuration(moved.seconds),
        ),
      );
    else if (forfeited || warned || reassigned)
      table.say(
        describeNews(table.seats, event),
        describeFailure((forfeited ?? warned)?.detail ?? ""),
      );
    else table.say(t.round(state.round), t.turnOf(table.nameOf(state.toMove)));
    this.onchange();
  }

  /** Whether the table shows a real state of the game, and no tile is on its way. */
  get resting() {
    return !this.#moving;
  }

  get moves() {
    return this.steps.filter(({ event }) => event.moved).length;
  }
}
