// Tells a live match's events at the table, one after another, and keeps the latest news.

import { animate } from "../table/animate.js";
import { clauses, describeMove, describeNews } from "../text/describe.js";
import { t } from "../text/language.js";
import { notify } from "../ui/controls.js";

/** The longest that a batch of events may take while a clock here runs, or is about to. */
const HURRIED_MILLISECONDS = 1500;

export class Story {
  /** What happened last, in words. */
  news = "";

  /** @param {import("../table/table.js").Table} table @param {number} told The last event that the table shows. */
  constructor(table, told) {
    this.table = table;
    this.told = told;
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

  /** Shows the match as it stands, with no word of how it came there. @param {Azul.Match} match */
  skipTo({ state, lastEvent }) {
    [this.told, this.news] = [lastEvent, ""];
    this.table.show(state);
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
    const { number, dealt, moved } = frame.event;
    const before = table.state;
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
      this.news = dealt ? "" : describeNews(table.seats, frame.event) || this.news;
    }
    await animate(table, frame, !hurried);
    const round = moved?.effect.scoring.find((step) => step.roundEnded)?.roundEnded;
    if (hurried && round) {
      const scores = round.scores.map((score, seat) =>
        t.scoreChange(table.nameOf(seat), before.boards[seat].score, score),
      );
      notify(clauses(t.roundScored(round.round), ...scores), 8000);
    }
    this.told = number;
  }
}
