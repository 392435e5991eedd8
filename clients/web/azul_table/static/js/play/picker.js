// Lets a person choose one of the server's legal moves: first tiles and then a line, or a column, or
// a neighbor for the leftovers of a split factory.

import { tile, tilesIn } from "../table/tile.js";
import {
  clauses,
  describeChance,
  describeChoice,
  describeError,
  describePreview,
  describeSource,
  describeTarget,
} from "../text/describe.js";
import { t } from "../text/language.js";
import { all, h, times } from "../ui/dom.js";
import { drawPreview, drawSpill } from "./preview.js";

/** @typedef {{move: Azul.Move, winChance?: number}} Hint */

export class Picker {
  /** @type {Azul.Move[]} */
  #moves = [];
  /** @type {Azul.Take | undefined} The tiles in hand. */
  #hand;
  /** @type {Hint | undefined} The hint, which stays marked for the whole turn. */
  #hint;
  #headline = "";
  #news = "";
  /** Whether the last choice was made by keyboard, so that the focus should follow the game. */
  #byKeyboard = false;
  /** Ends the previews under way, which the server would refuse once the game has moved on. */
  #previews = new AbortController();

  /**
   * @param {import("../table/table.js").Table} table
   * @param {{preview(move: Azul.Move, signal: AbortSignal): Promise<Azul.PreviewMoveResponse>, submit(move: Azul.Move): void}} server
   */
  constructor(table, server) {
    this.table = table;
    this.server = server;
  }

  /** @param {Azul.Move[]} moves @param {string} headline @param {string} news What happened last. */
  start(moves, headline, news) {
    [this.#moves, this.#headline, this.#news] = [moves, headline, news];
    this.#hint = undefined;
    this.#hold(undefined);
    if (this.#byKeyboard) this.choices()[0]?.focus();
  }

  /** Whether a move is being chosen. */
  get active() {
    return this.#moves.length > 0;
  }

  stop() {
    this.#previews.abort();
    if (this.#moves.length) this.table.show(this.table.state);
    [this.#moves, this.#hand] = [[], undefined];
  }

  /** Puts the tiles in hand back. */
  release() {
    const hand = this.#hand;
    if (!hand) return;
    this.#hold(undefined);
    if (this.#byKeyboard) this.#tilesOf(hand)[0].focus();
  }

  /** Picks a move's tiles up and points at its place, leaving the last click to the person.
   * @param {Hint} hint */
  suggest(hint) {
    if (!this.#moves.length) return;
    const { take, place, send } = hint.move;
    this.#hint = hint;
    this.#hold(take);
    if (take) this.#board.target(take).focus();
    if (place) this.#board.wall()[place.line - 1][place.column - 1].focus();
    if (send) this.table.market.source(send).querySelector("button")?.focus();
  }

  /** The buttons among which the next choice is made. */
  choices() {
    const places = all(this.#board.card, 'button[aria-disabled="false"]');
    return places.length ? places : all(this.table.market.element, "button:not([aria-hidden])");
  }

  get #board() {
    return this.table.boards[this.table.state.toMove];
  }

  /** @param {Azul.Take} take */
  #tilesOf(take) {
    return tilesIn(this.table.market.source(take), take.color);
  }

  /** Draws the table afresh with these tiles in hand. @param {Azul.Take | undefined} hand */
  #hold(hand) {
    this.#hand = hand;
    this.#previews.abort();
    this.#previews = new AbortController();
    this.table.show(this.table.state);
    const groups = new Map(
      this.#moves.flatMap(({ take }) => (take ? [[groupOf(take), take]] : [])),
    );
    for (const take of groups.values()) this.#offerTiles(take);
    for (const move of this.#moves) {
      if (move.place) this.#offerColumn(move, move.place);
      if (move.send) this.#offerNeighbor(move, move.send);
    }
    if (hand) this.#offerLines(hand);
    if (this.#hint) this.table.pointOut(this.#hint.move);
    this.#prompt();
    const next = hand || this.#moves[0].place ? this.#board : this.table.market;
    this.table.motion.reveal(next.element);
  }

  #prompt() {
    this.table.say(this.#headline, this.#describeHint() || this.#describeNext());
  }

  #describeNext() {
    const { place, send } = this.#moves[0] ?? {};
    if (place) return t.pickColumn(place.line);
    if (send) return t.pickNeighbor(t.tiles(this.table.tilesToSend(send).length, send.color));
    return this.#hand ? t.pickLine : this.#news || t.pickTiles;
  }

  #describeHint() {
    if (!this.#hint) return "";
    const chance = describeChance(this.#hint.winChance);
    const choice = describeChoice(this.#hint.move, this.table.state);
    return clauses(t.hintIs(choice), chance && t.chanceToWin(chance));
  }

  /** @param {Azul.Take} take */
  #offerTiles(take) {
    const held = this.#hand !== undefined && groupOf(this.#hand) === groupOf(take);
    const label = t.take(t.tiles(this.#tilesOf(take).length, take.color), describeSource(take));
    const buttons = this.#tilesOf(take).map((tile) => asButton(tile, label));
    buttons.forEach((button, index) => {
      button.ariaPressed = String(held);
      // Tiles of a color are taken together, so the first one speaks for them all.
      if (index) Object.assign(button, { tabIndex: -1, ariaHidden: "true" });
      onPoint(button, (on) => buttons.forEach((other) => other.classList.toggle("pointed", on)));
      button.addEventListener("click", (event) => {
        this.#byKeyboard = event.detail === 0;
        if (held) return this.release();
        this.#hold(take);
        if (this.#byKeyboard) this.choices()[0].focus();
      });
    });
  }

  /** @param {Azul.Take} hand */
  #offerLines(hand) {
    const { factory, center, color } = hand;
    const lines = times(this.table.layout.wall.length, (index) => ({ line: index + 1 }));
    for (const target of [...lines, { line: undefined, floor: true }]) {
      const move = { take: { factory, center, color, ...target } };
      const legal = this.#moves.some(
        ({ take }) => take && groupOf(take) === groupOf(hand) && take.line === target.line,
      );
      const place = this.#board.target(target);
      const button = asButton(place, place.ariaLabel ?? describeTarget(target));
      button.dataset.key = target.line ? `Digit${target.line}` : "KeyF";
      if (legal) this.#offer(button, move);
      else this.#refuse(button, move);
    }
  }

  /** @param {Azul.Move} move @param {Azul.Place} place */
  #offerColumn(move, { line, column }) {
    const button = asButton(this.#board.wall()[line - 1][column - 1], t.column(column));
    button.dataset.key = `Digit${column}`;
    this.#offer(button, move);
  }

  /** @param {Azul.Move} move @param {Azul.Send} send */
  #offerNeighbor(move, send) {
    const plate = this.table.market.source(send);
    const sent = this.table.tilesToSend(send);
    for (const leftover of sent) leftover.classList.add("leaving");
    plate.querySelector(".tiles")?.append(...sent.map(() => tile(send.color, "ghost")));
    const button = h("button", {
      type: "button",
      class: "neighbor",
      "aria-label": describeChoice(move, this.table.state),
      "data-key": `Digit${send.factory}`,
      onclick: (event) => this.#choose(move, event),
    });
    plate.append(button);
    plate.setAttribute("role", "group");
  }

  /** @param {Azul.Move} move @param {MouseEvent} click */
  #choose(move, click) {
    this.#byKeyboard = click.detail === 0;
    this.stop();
    this.server.submit(move);
  }

  /** @param {HTMLElement} button @param {Azul.Move} move */
  async #offer(button, move) {
    /** @type {Azul.PreviewMoveResponse | undefined} */
    let preview = undefined;
    let description = "";
    const aim = (/** @type {boolean} */ on) => {
      if (!button.isConnected) return;
      button.classList.toggle("aimed", on);
      if (move.take?.line) drawSpill(this.#board, on ? preview?.effect : undefined);
      const hinted = button.matches(".suggested");
      if (on && description && !hinted) this.table.say(this.#headline, description);
      else this.#prompt();
    };
    button.ariaDisabled = "false";
    onPoint(button, aim);
    button.addEventListener("click", (event) => this.#choose(move, event));

    // A preview that fails only leaves the place without its picture.
    preview = await this.server.preview(move, this.#previews.signal).catch(() => undefined);
    if (!preview || !button.isConnected) return;
    description = describePreview(move, preview, this.table.layout);
    button.setAttribute("aria-description", description);
    drawPreview(button, move, preview.effect);
    if (button.matches(".aimed")) aim(true);
  }

  /** The server knows why a line won't do, so a click on one asks it.
   * @param {HTMLElement} button @param {Azul.Move} move */
  #refuse(button, move) {
    Object.assign(button, { ariaDisabled: "true", tabIndex: -1 });
    button.addEventListener("click", () =>
      this.server.preview(move, this.#previews.signal).catch((error) => {
        if (button.isConnected) this.table.say(this.#headline, describeError(error));
      }),
    );
  }
}

/** Names the tiles that a take picks up. @param {Azul.Take} take */
function groupOf({ factory, color }) {
  return `${factory ?? "center"} ${color}`;
}

/** Swaps a drawn element for a button that looks the same. @param {HTMLElement} drawn @param {string} label */
function asButton(drawn, label) {
  const look = {
    class: drawn.className,
    "data-color": drawn.dataset.color,
    "data-factor": drawn.dataset.factor,
  };
  const button = h("button", { type: "button", "aria-label": label, ...look }, [...drawn.children]);
  drawn.replaceWith(button);
  button.closest('[role="img"]')?.setAttribute("role", "group");
  return button;
}

/** @param {HTMLElement} element @param {(on: boolean) => void} listener */
function onPoint(element, listener) {
  for (const type of ["pointerenter", "focus"])
    element.addEventListener(type, () => listener(true));
  for (const type of ["pointerleave", "blur"])
    element.addEventListener(type, () => listener(false));
}
