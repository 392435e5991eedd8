// Tells a live match's events at the table, one after another, and keeps the latest news.

import { standingFrames } from "../replay/steps.js";
import { animate } from "../table/animate.js";
import { describeRound, roundsOf } from "../table/rounds.js";
import { describeMove, describeNews } from "../text/describe.js";
import { t } from "../text/language.js";
import { notify } from "../ui/controls.js";

/** The longest that a batch of events may take while a clock here runs, or is about to. */
const HURRIED_MILLISECONDS = 1500;

export class Story {
  /** What happened last, in words. */
  news = "";

  /** @type {Azul.Frame[]} Every event that the table has shown. */
  #frames = [];

  /** @param {import("../table/table.js").Table} table @param {Azul.ReplayResponse} replay The match so far. */
  constructor(table, replay) {
    this.table = table;
    this.start = replay.start;
    this.skipTo(replay);
  }

  /** The number of the last event that the table shows. */
  get told() {
    return this.#frames.at(-1)?.event.number ?? 0;
  }

  /** The moves that have been made and not taken back. */
  get moves() {
    return standingFrames(this.#frames).flatMap(({ event }) => event.moved ?? []);
  }

  get #rounds() {
    return roundsOf(this.start, standingFrames(this.#frames));
  }

  /**
   * @param {Azul.Frame[]} frames
   * @param {boolean} hurried Whether a player here is on a clock, which doesn't wait for a story.
   * Scoring is then summed up in a notice, and whatever else would take too long is skipped.
   */
  async tell(frames, hurried) {
    const { motion } = this.table;
    const timer = hurried ? setTimeout(() => motion.skip(), HURRIED_MILLISECONDS) : undefined;
    for (const frame of frames) await this.#tellOne(frame, hurried);
    clearTimeout(timer);
    motion.resume();
  }

  /** Shows the match as it stands, with no word of how it came there. @param {Azul.ReplayResponse} replay */
  skipTo({ match, frames }) {
    [this.#frames, this.news] = [frames, ""];
    this.table.show(match.state);
    this.table.showRounds(this.#rounds);
  }

  /** @param {number} seat */
  turnOf(seat) {
    const { table } = this;
    if (table.seats[seat].forfeited) return t.refereeMovesFor(table.nameOf(seat));
    return table.isOnlyMine(seat) ? t.yourTurn : t.turnOf(table.nameOf(seat));
  }

  /** @param {Azul.Frame} frame @param {boolean} hurried */
  async #tellOne(frame, hurried) {
    const { table } = this;
    const { dealt, moved, offered, timeAdded, warned } = frame.event;
    if (offered || timeAdded || warned) {
      const news = describeNews(table.seats, frame.event);
      if (news) notify(news, 6000);
      return void this.#frames.push(frame);
    }
    if (dealt || moved) table.overlay.replaceChildren();
    if (moved) {
      const byReferee = moved.chooser === "CHOOSER_REFEREE";
      const name = table.nameOf(moved.seat);
      table.say(byReferee ? t.refereeMovesFor(name) : this.turnOf(moved.seat), this.news);
      // A bot answers at once, and a person needs a moment to see whose move this is.
      if (byReferee || !table.mine.includes(moved.seat)) {
        table.spotlight(moved.seat);
        await table.motion.wait(350);
      }
      this.news = describeMove(name, moved);
    } else {
      this.news = describeNews(table.seats, frame.event) || this.news;
    }
    await animate(table, frame, !hurried);
    this.#frames.push(frame);
    const rounds = this.#rounds;
    table.showRounds(rounds);
    if (!moved?.effect.scoring.some((step) => step.roundEnded)) return;
    this.news = describeRound(table, rounds[rounds.length - 1]);
    if (hurried) notify(this.news, 8000);
  }
}
