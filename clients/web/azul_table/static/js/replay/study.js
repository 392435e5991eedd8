// What there is to learn from a replay. The verdict on the current move lies in the dock. The best
// moves, the game's mistakes and the bots' own thoughts lie in a panel beside or below the table.

import { badge } from "../table/board.js";
import { describeError } from "../text/describe.js";
import { t } from "../text/language.js";
import { button, notify } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { describeVerdict, drawCandidates, isMistake, mistakesOf } from "./analysis.js";
import { drawThought, drawValues, thoughtsAt } from "./thoughts.js";

export class Study {
  verdict = h("div", { class: "analysis", dir: t.direction });
  panel = h("aside", { class: "study card", "aria-label": t.study });
  #analyzing = false;

  /**
   * @param {import("./view.js").Viewing} viewing @param {import("./player.js").Player} player
   * @param {import("./chart.js").Chart} chart @param {AbortSignal} signal
   */
  constructor(viewing, player, chart, signal) {
    this.reviews = viewing.reviews ??= [];
    this.thoughts = viewing.thoughts ?? [];
    this.review = viewing.review;
    this.player = player;
    this.chart = chart;
    this.signal = signal;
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
    const analyzed = this.#analyzing || this.reviews.length > 0;
    const scrolled = this.panel.scrollTop;
    this.panel.hidden = !analyzed && !this.thoughts.length;
    redraw(
      this.panel,
      this.thoughts.length > 0 && section(t.botsThoughts, this.#drawThoughts()),
      analyzed && section(t.bestMoves, candidates || [h("p", { class: "muted" }, t.stepToMove)]),
      analyzed && section(t.mistakes, [this.#drawMistakes(mistakes)]),
    );
    this.panel.scrollTop = scrolled;
  }

  /** Goes to the next costliest mistake, and after the last to the first again. */
  nextMistake() {
    const mistakes = mistakesOf(this.player.steps, this.reviews);
    const next = mistakes[(mistakes.indexOf(this.player.step) + 1) % mistakes.length];
    if (next !== undefined) this.#showBest(next);
  }

  /** @param {Azul.Review | undefined} review @param {number[]} mistakes */
  #drawVerdict(review, mistakes) {
    const { player, reviews } = this;
    if (this.review && !this.#analyzing && reviews.length < player.moves)
      return [button(t.analyze, () => this.#analyze(), { icon: "chart" })];
    if (!this.#analyzing && !reviews.length) return [];
    const progress = this.#analyzing ? t.analyzing(reviews.length, player.moves) : t.stepToMove;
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
        mistakes.length > 0 && button(t.nextMistake, () => this.nextMistake()),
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
      const name = chooser === "CHOOSER_REFEREE" ? t.byReferee : table.seats[seat].name;
      const open = () => this.#showBest(step);
      return h(
        "li",
        { class: step === this.player.step && "current" },
        h(
          "button",
          { type: "button", "data-focus": `mistake ${step}`, onclick: open },
          badge(seat),
          h("span", {}, t.move(move + 1)),
          h("bdi", { class: "name muted" }, name),
          h(
            "span",
            { dir: "auto" },
            verdict === "VERDICT_DECISIVE" && loss < 0.05 ? t.decisive : `−${loss.toFixed(1)}`,
          ),
        ),
      );
    });
    const done = this.reviews.length;
    const note = done < moves ? t.analyzing(done, moves) : !rows.length && t.noMistakes;
    return h(
      "div",
      {},
      note && h("p", { class: "muted" }, note),
      h("ol", { class: "mistakes" }, rows),
    );
  }

  #drawThoughts() {
    const { steps, step, table } = this.player;
    const here = thoughtsAt(this.thoughts, steps, step);
    const plots = table.seats.map((_, seat) =>
      drawValues(seat, table.nameOf(seat), this.thoughts, this.reviews, steps, step),
    );
    const said = here.map((thought) => drawThought(thought, table.nameOf(thought.seat)));
    return [...plots, ...said, !said.length && h("p", { class: "muted" }, t.noThoughts)];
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
    this.player.suggest(step, move, headline(turn + 1));
    table.motion.reveal(table.market.element);
  }

  async #analyze() {
    const { steps } = this.player;
    this.#analyzing = true;
    try {
      for (const [step, { move, event }] of steps.entries()) {
        if (!this.review || !event.moved || move !== this.reviews.length) continue;
        this.draw();
        const review = await this.review(
          steps[step - 1].state.position,
          event.moved.move,
          this.signal,
        );
        this.reviews.push(review);
        if (isMistake(review)) this.#mark(step);
      }
    } catch (error) {
      if (!this.signal.aborted) notify(describeError(error));
    }
    this.#analyzing = false;
    if (!this.signal.aborted) this.draw();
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
