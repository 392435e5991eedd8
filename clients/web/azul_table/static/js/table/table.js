// The table as anyone sees it: a caption, the factories and the boards. It draws any state that it
// is given, and takes no input.

import { describeTerms, isolate, nameIn, seatName, splitFactory } from "../text/describe.js";
import { t } from "../text/language.js";
import { h } from "../ui/dom.js";
import { Board } from "./board.js";
import { Market } from "./market.js";
import { Motion } from "./motion.js";
import { gain, openRounds } from "./rounds.js";
import { tilesIn } from "./tile.js";

const narrow = matchMedia("(width <= 52rem), (height <= 30rem)");

export class Table {
  /** @param {Pick<Azul.Match, "seats" | "state" | "layout"> & Partial<Azul.Match>} match
   * @param {number[]} mine The seats that are played here. */
  constructor(match, mine = []) {
    this.mine = mine;
    this.seats = match.seats;
    this.state = match.state;
    this.layout = match.layout;
    this.motion = new Motion();
    this.market = new Market(match.state.factories.length, match.rules);
    this.boards = match.seats.map((_, seat) => new Board(seat, match.layout));
    this.headline = h("p", { class: "headline" });
    this.detail = h("p", { class: "detail" });
    this.round = h("p", { class: "round-number" });
    this.terms = h("p", { class: "terms" }, describeTerms(match));
    this.actions = h("div", { class: "actions" });
    /** What stays true for a while, such as an offer. */
    this.notices = h("div", { class: "notices", role: "status" });
    this.overlay = h("div", { class: "overlay card", dir: t.direction });

    const words = h("div", { class: "words", role: "status" }, this.headline, this.detail);
    // The board is never mirrored, whatever the language.
    const stage = h(
      "div",
      { class: "stage", dir: "ltr", "data-players": match.seats.length },
      this.market.element,
      this.overlay,
      this.boards.map((board) => board.element),
    );
    this.element = h(
      "div",
      { class: "table" },
      h("h1", { class: "unseen" }, "Azul"),
      h("div", { class: "caption" }, this.round, words, this.actions),
      this.notices,
      stage,
      this.terms,
      this.motion.layer,
    );
    this.#face(mine[0] ?? 0);
    this.showSeats(match.seats);
    this.show(match.state);
  }

  /** A phone has room for one large board: gives it to this seat. @param {number} seat */
  enlarge(seat) {
    if (narrow.matches) this.#face(seat);
  }

  /** Turns the table so that this seat's board comes first. @param {number} seat */
  #face(seat) {
    const count = this.boards.length;
    this.boards.forEach(
      (board, other) => (board.element.dataset.place = String((other - seat + count) % count)),
    );
  }

  /** @param {Azul.GameState} state */
  show(state) {
    this.state = state;
    this.round.textContent = t.round(state.round);
    this.market.show(state);
    this.boards.forEach((board, seat) => board.show(state.boards[seat]));
  }

  /** Gives each board its gain in the last round, as a button that opens every round's summary.
   * @param {import("./rounds.js").Round[]} rounds */
  showRounds(rounds) {
    const last = rounds.at(-1);
    this.boards.forEach(({ gain: button }, seat) => {
      const points = last && isolate(gain(last.boards[seat].score - last.before[seat]));
      button.replaceChildren(
        ...(points ? [h("span", {}, `${t.round(last.number)}:`), points] : []),
      );
      button.title = button.ariaLabel = points ? `${button.textContent} · ${t.seeScoring}` : "";
      button.onclick = () => openRounds(this, rounds);
    });
  }

  /** The tiles on the split factory that a move sends away. @param {Azul.Send} send */
  tilesToSend({ color }) {
    return tilesIn(this.market.factories[splitFactory(this.state)], color);
  }

  /** Marks a move's tiles and the place where they would go, until the next `show`.
   * @param {Azul.Move} move By the seat to move. */
  pointOut({ take, place, send }) {
    const board = this.boards[this.state.toMove];
    const marked = [];
    if (take) marked.push(...tilesIn(this.market.source(take), take.color), board.target(take));
    if (place) marked.push(board.target(place), board.wall()[place.line - 1][place.column - 1]);
    if (send) marked.push(...this.tilesToSend(send), this.market.source(send));
    for (const element of marked) element.classList.add("suggested");
  }

  /** @param {Azul.Seat[]} seats @param {number[]} mine The seats that are played here. */
  showSeats(seats, mine = this.mine) {
    if (mine.length && mine[0] !== this.mine[0]) this.#face(mine[0]);
    [this.seats, this.mine] = [seats, mine];
    seats.forEach(({ name, bot, forfeited }, seat) => {
      const board = this.boards[seat];
      board.name.textContent = board.name.title = seatName({ name, bot }) || t.openSeat;
      board.role.textContent = bot ? t.botRole : this.isOnlyMine(seat) ? t.you : "";
      board.card.classList.toggle("forfeited", forfeited);
    });
  }

  /** Marks the board that matters now, if any. @param {number} [seat] */
  spotlight(seat) {
    this.boards.forEach((board, other) => board.card.classList.toggle("active", other === seat));
  }

  /** @param {string} headline */
  say(headline, detail = "") {
    // Unchanged text is left alone, or a screen reader would repeat it.
    if (this.headline.textContent !== headline) this.headline.textContent = headline;
    if (this.detail.textContent !== detail) this.detail.textContent = detail;
  }

  /** @param {number} seat */
  nameOf(seat) {
    return nameIn(this.seats, seat);
  }

  /** Whether "you" can only mean this seat. @param {number} seat */
  isOnlyMine(seat) {
    return this.mine.length === 1 && this.mine[0] === seat;
  }
}
