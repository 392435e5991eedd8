// What there is to learn from a replay. The verdict on the current move lies in the dock. The best
// moves, the game's mistakes and the bots' own thoughts lie in a panel beside or below the table.

import { badge } from "../table/board.js";
import { clauses, describeError, seatName } from "../text/describe.js";
import { t } from "../text/language.js";
import { button, nameTag, notify } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import {
  describeSwing,
  describeVerdict,
  drawCandidates,
  isMistake,
  mistakesOf,
  signed,
} from "./analysis.js";
import { drawBrief, drawThought, drawValues, isSpoken, thoughtsAt } from "./thoughts.js";

export class Study {
  verdict = h("div", { class: "analysis", dir: t.direction });
  panel = h("aside", { class: "study card", "aria-label": t.study });
  /** The bot's thought in a line or two, for a screen that has no room for the panel. */
  brief = h("div", { class: "brief", dir: t.direction });
  /** @type {{step: number, rank: number} | undefined} A candidate to show once its move is reviewed. */
  #promised;
  #analyzing = false;
  #plots = h("div", { class: "group" });
  #said = h("div", { class: "group" });
  #saidAt = -1;
  #judged = h("div", { class: "group" });

  /**
   * @param {import("./view.js").Viewing} viewing @param {import("./player.js").Player} player
   * @param {import("./chart.js").Chart} chart @param {AbortSignal} signal
   */
  constructor(viewing, player, chart, signal) {
    this.reviews = viewing.reviews ??= [];
    this.thoughts = viewing.thoughts?.filter(isSpoken) ?? [];
    this.review = viewing.review;
    this.player = player;
    this.chart = chart;
    this.signal = signal;
    this.brief.hidden = !this.thoughts.length;
    if (this.thoughts.length) this.panel.append(section(t.botsThoughts, [this.#plots, this.#said]));
    this.panel.append(this.#judged);
    for (const step of mistakesOf(player.steps, this.reviews)) this.#mark(step);
  }

  draw() {
    const { steps, step } = this.player;
    const { move, event } = steps[step];
    const review = move === undefined ? undefined : this.reviews[move];
    const mistakes = mistakesOf(steps, this.reviews);
    redraw(this.verdict, this.#drawVerdict(review, mistakes));

    const show = (/** @type {Azul.Move} */ move, /** @type {number} */ rank) =>
      this.#suggest(step, move, rank);
    const candidates = event.moved && review && drawCandidates(event.moved.move, review, show);
    const analyzed = this.#analyzing || this.#reviewed > 0;
    this.panel.hidden = !analyzed && !this.thoughts.length;
    const scrolled = this.panel.scrollTop;
    redraw(
      this.#judged,
      analyzed && section(t.bestMoves, candidates || [h("p", { class: "muted" }, t.stepToMove)]),
      analyzed && section(t.mistakes, [this.#drawMistakes(mistakes)]),
    );
    if (this.thoughts.length) this.#drawThoughts();
    this.panel.scrollTop = scrolled;
  }

  /** What a link needs besides the step, to bring back the analysis and the move that is marked. */
  moment() {
    const { step, suggestion } = this.player;
    const promised = this.#promised?.step === step ? this.#promised.rank : undefined;
    const rank = suggestion?.rank ?? promised;
    return {
      analysis: this.review && (this.#analyzing || this.#reviewed) ? "on" : undefined,
      better: rank === undefined ? undefined : String(rank + 1),
    };
  }

  /** Brings back such a moment, once the player is at its step. @param {URLSearchParams} link */
  restore(link) {
    const rank = Number(link.get("better")) - 1;
    if (rank >= 0) this.#promised = { step: this.player.step, rank };
    this.#keepPromise();
    if (link.has("analysis")) this.#analyze();
  }

  /** The seat that made the move on show, if that was a mistake. */
  get erring() {
    const { move = -1, event } = this.player.steps[this.player.step];
    return isMistake(this.reviews[move]) ? event.moved?.seat : undefined;
  }

  /** Moves are reviewed out of order, so the list has gaps. */
  get #reviewed() {
    return this.reviews.filter(Boolean).length;
  }

  #keepPromise() {
    const { step, steps } = this.player;
    const review = this.reviews[steps[step].move ?? -1];
    if (this.#promised?.step !== step || !review) return;
    const { rank } = this.#promised;
    this.#promised = undefined;
    if (review.candidates[rank]) this.#suggest(step, review.candidates[rank].move, rank);
  }

  /** Goes to the next costliest mistake, and after the last to the first again. */
  nextMistake() {
    const mistakes = mistakesOf(this.player.steps, this.reviews);
    const next = mistakes[(mistakes.indexOf(this.player.step) + 1) % mistakes.length];
    if (next !== undefined) this.#showBest(next);
  }

  /** @param {Azul.Review | undefined} review @param {number[]} mistakes */
  #drawVerdict(review, mistakes) {
    const { player } = this;
    const done = this.#reviewed;
    if (this.review && !this.#analyzing && done < player.moves)
      return [button(t.analyze, () => void this.#analyze(), { icon: "chart" })];
    if (!this.#analyzing && !done) return [];
    const progress = this.#analyzing ? t.analyzing(done, player.moves) : t.stepToMove;
    const better = player.suggestion
      ? button(t.showPlayed, () => player.seek(player.step), { focus: "better" })
      : review &&
        review.played !== 0 &&
        button(t.showBetter, () => this.#showBest(player.step), { focus: "better" });
    return [
      h(
        "p",
        { class: isMistake(review) ? "problem" : "muted" },
        review ? describeVerdict(review) : progress,
      ),
      h(
        "div",
        { class: "row" },
        mistakes.length > 0 && button(t.nextMistake, () => this.nextMistake(), { look: "repeats" }),
        better,
      ),
    ];
  }

  /** @param {number[]} mistakes */
  #drawMistakes(mistakes) {
    const { steps, table, moves } = this.player;
    const rows = mistakes.map((step) => {
      const { move = 0, event } = steps[step];
      const { seat = 0, chooser } = event.moved ?? {};
      const { verdict, loss = 0 } = this.reviews[move];
      const swing =
        describeSwing(this.reviews[move]) || (verdict === "VERDICT_DECISIVE" && t.decisive);
      const name = chooser === "CHOOSER_REFEREE" ? t.byReferee : seatName(table.seats[seat]);
      const open = () => this.#showBest(step);
      return h(
        "li",
        { class: step === this.player.step && "current" },
        h(
          "button",
          { type: "button", "data-focus": `mistake ${step}`, onclick: open },
          badge(seat),
          h("span", {}, t.move(move + 1)),
          nameTag(name, "muted"),
          h("span", {}, clauses(swing, loss >= 0.05 && signed(-loss))),
        ),
      );
    });
    const done = this.#reviewed;
    const progress = this.#analyzing ? t.analyzing : t.analyzed;
    const note = done < moves ? progress(done, moves) : !rows.length && t.noMistakes;
    return h(
      "div",
      {},
      note && h("p", { class: "muted" }, note),
      h("ol", { class: "mistakes" }, rows),
    );
  }

  #drawThoughts() {
    const { steps, step, table } = this.player;
    const plots = table.seats.map((it, seat) =>
      drawValues(seat, seatName(it), this.thoughts, this.reviews, steps, step),
    );
    redraw(this.#plots, plots);
    // A reader may have unfolded or scrolled a thought, so it stays until the step changes.
    if (step === this.#saidAt) return;
    this.#saidAt = step;
    const here = thoughtsAt(this.thoughts, steps, step);
    const said = here.map((thought) => drawThought(thought, table.nameOf(thought.seat)));
    redraw(this.#said, said.length ? said : h("p", { class: "muted" }, t.noThoughts));
    redraw(this.brief, here[0] && drawBrief(here[0], table.nameOf(here[0].seat)));
  }

  /** @param {number} step */
  #showBest(step) {
    this.#suggest(step, this.reviews[this.player.steps[step].move ?? 0].candidates[0].move, 0);
  }

  /** @param {number} step @param {Azul.Move} move @param {number} rank Its place among the candidates. */
  #suggest(step, move, rank) {
    const { steps, table } = this.player;
    const turn = steps[step].move ?? 0;
    const { played } = this.reviews[turn];
    const headline =
      rank === played ? t.playedAt : rank < (played ?? Infinity) ? t.betterAt : t.otherAt;
    this.player.suggest(step, { move, rank, headline: headline(turn + 1) });
    table.motion.reveal(table.market.element);
  }

  /** Reviews every move that has no review yet, always the one on show first. */
  async #analyze() {
    const { player, reviews, review } = this;
    const { steps } = player;
    if (!review) return;
    this.#analyzing = true;
    try {
      for (;;) {
        const step = [player.step, ...steps.keys()].find(
          (at) => steps[at].event.moved && !reviews[steps[at].move ?? 0],
        );
        const { move = 0, event } = steps[step ?? 0];
        if (!step || !event.moved) break;
        player.onchange();
        reviews[move] = await review(steps[step - 1].state.position, event.moved.move, this.signal);
        if (isMistake(reviews[move])) this.#mark(step);
        this.#keepPromise();
      }
    } catch (error) {
      if (!this.signal.aborted) notify(describeError(error));
    }
    this.#analyzing = false;
    player.onchange();
  }

  /** @param {number} step */
  #mark(step) {
    this.chart.mark(step, this.player.steps[step].event.moved?.seat ?? 0);
  }
}

/** @param {string} title @param {(HTMLElement | false)[]} parts */
function section(title, parts) {
  return h("section", {}, h("h2", {}, title), parts);
}
