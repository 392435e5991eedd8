// Draws one seat's board from the server's layout and state.

import { describeTiles } from "../text/describe.js";
import { t } from "../text/language.js";
import { all, h, times } from "../ui/dom.js";
import { isTile, space, styleName, tile } from "./tile.js";

/** The number that stands for a seat, in the seat's color. @param {number} seat */
export function badge(seat) {
  return h("span", { class: "badge", "data-seat": seat, "aria-hidden": "true" }, seat + 1);
}

export class Board {
  /** @param {number} seat @param {Azul.Layout} layout @param {string} id Unique in the page. */
  constructor(seat, layout, id = `seat-${seat}`) {
    this.layout = layout;
    this.name = h("h2", { class: "name", dir: "auto", id });
    this.role = h("span", { class: "role" });
    this.clock = h("span", { class: "clock", role: "timer" });
    this.score = h("span", { class: "score", role: "img" });
    /** What the last round brought. */
    this.gain = h("button", { type: "button", class: "gain", dir: t.direction, hidden: true });
    const figures = [this.clock, this.gain, this.score];
    this.header = h("header", {}, badge(seat), this.name, this.role, figures);
    this.card = h("section", { class: "board card", "aria-labelledby": this.name.id }, this.header);
    this.element = h("div", { class: "seat", "data-seat": seat }, this.card);
  }

  /** A pattern line from 1, or the floor. @param {{line?: number}} take */
  target({ line }) {
    return all(this.card, ".floor, .line").at(line ? line - 1 : -1) ?? this.card;
  }

  /** The wall's spaces, row by row. */
  wall() {
    return all(this.card, ".wall-row").map((row) => all(row, ".space"));
  }

  /** @param {Azul.Board} board */
  show(board) {
    this.score.textContent = String(board.score);
    this.score.ariaLabel = `${t.score}: ${board.score}`;
    // The header stays in place, or its button would lose the keyboard's focus at each move.
    while (this.header.nextSibling) this.header.nextSibling.remove();
    this.card.append(
      h("div", { class: "lines" }, board.lines.map(drawLine)),
      drawWall(board.wall, this.layout),
      this.#drawFloor(board),
      h("span", { class: "floor-cost" }, board.floorCost > 0 && `−${board.floorCost}`),
    );
  }

  /** @param {Azul.Board} board */
  #drawFloor({ floor, floorSpaces, hasMarker }) {
    const pieces = floor.map((color) => tile(color));
    const markerHasSpace = floorSpaces > floor.length;
    if (markerHasSpace) pieces.unshift(tile("marker"));
    const spaces = this.layout.floorCosts.map((cost, index) =>
      space(pieces[index], { "data-cost": `−${cost}` }),
    );
    // A marker that finds the floor full lies beside it.
    if (hasMarker && !markerHasSpace) spaces.push(tile("marker", "beside"));
    return picture(
      "floor",
      `${t.floor}: ${describeTiles(floor)}${hasMarker ? `, ${t.marker}` : ""}`,
      spaces,
    );
  }
}

/** @param {Azul.Board["wall"]} wall @param {Azul.Layout} layout */
export function drawWall(wall, layout) {
  const rows = wall.map(({ spaces: colors }, row) => {
    const laid = colors.flatMap((color, index) =>
      isTile(color) ? `${t.column(index + 1)} ${t.color(color)}` : [],
    );
    const spaces = layout.wall[row].spaces.map((printed, column) => {
      const color = colors[column];
      return space(isTile(color) && tile(color), {
        "data-color": isTile(printed) && styleName(printed),
      });
    });
    return picture("wall-row", `${t.wallRow(row + 1)}: ${laid.join(", ") || t.empty}`, spaces);
  });
  return h("div", { class: "wall" }, rows);
}

/** @param {Azul.Board["lines"][number]} line @param {number} index */
function drawLine({ color, count }, index) {
  const spaces = times(index + 1, (place) => space(place < count && isTile(color) && tile(color)));
  return picture(
    "line",
    `${t.line(index + 1)}: ${count ? t.tiles(count, color) : t.empty}`,
    spaces,
  );
}

/** @param {string} look @param {string} label @param {HTMLElement[]} spaces */
function picture(look, label, spaces) {
  return h("div", { class: look, role: "img", "aria-label": label }, spaces);
}
