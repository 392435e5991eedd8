// Draws one seat's board from the server's layout and state.

import { describeTiles, factorAt } from "../text/describe.js";
import { t } from "../text/language.js";
import { icon } from "../ui/controls.js";
import { all, h, times } from "../ui/dom.js";
import { drawCrest } from "./factory.js";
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
    this.presence = h("span", { class: "presence", role: "img", hidden: true });
    this.clock = h("span", { class: "clock", role: "timer" });
    this.score = h("span", { class: "score", role: "img" });
    /** What the last round brought. */
    this.gain = h("button", { type: "button", class: "gain", dir: t.direction });
    const figures = [this.clock, this.gain, this.score];
    this.header = h("header", {}, badge(seat), this.name, this.presence, this.role, figures);
    this.card = h("section", { class: "board card", "aria-labelledby": this.name.id }, this.header);
    this.element = h("div", { class: "seat", "data-seat": seat }, this.card);
  }

  /** A pattern line from 1, or the floor. @param {{line?: number}} take */
  target({ line }) {
    return all(this.card, ".floor, .line").at(line ? line - 1 : -1) ?? this.card;
  }

  /** @param {boolean | undefined} connected Undefined for a seat of which nobody wonders. */
  showPresence(connected) {
    const { presence } = this;
    presence.hidden = connected === undefined;
    presence.classList.toggle("away", !connected);
    presence.title = presence.ariaLabel = connected ? t.connected : t.notConnected;
    presence.replaceChildren(h("span", {}, !connected && t.notConnected));
  }

  /** The pieces on the shield, if this seat holds it. */
  shielded() {
    return all(this.card, ".shield .tile");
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
      this.layout.bonuses ? drawBonuses(this.layout.bonuses) : "",
      drawWall(board.wall, this.layout),
      this.#drawFloor(board),
      board.shield ? drawShield(board.shield) : "",
      h("span", { class: "floor-cost" }, board.floorCost > 0 && `−${board.floorCost}`),
    );
  }

  /** @param {Azul.Board} board */
  #drawFloor({ floor, floorSpaces, hasMarker: took, shield }) {
    const hasMarker = took && !shield?.marker;
    const pieces = floor.map((color) => tile(color));
    const markerHasSpace = floorSpaces > floor.length;
    if (markerHasSpace) pieces.unshift(tile("marker"));
    const spaces = this.layout.floorCosts.map((cost, index) =>
      space(pieces[index], { "data-cost": cost ? `−${cost}` : "0" }),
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
    const printed = layout.wall[row].spaces;
    const factors = colors.map((_, column) => factorAt(layout, row + 1, column + 1));
    const told = colors.flatMap((color, index) => {
      const column = t.column(index + 1);
      if (isTile(color)) return `${column} ${t.color(color)}`;
      // Where every space is printed, the pattern is known and would only be noise.
      if (!layout.choosesColumns || !isTile(printed[index])) return [];
      return `${column} ${t.printedFor(t.color(printed[index]), factors[index])}`;
    });
    const spaces = colors.map((color, column) =>
      space(isTile(color) && tile(color), {
        "data-color": isTile(printed[column]) && styleName(printed[column]),
        "data-factor": factors[column] > 1 && `×${factors[column]}`,
      }),
    );
    return picture("wall-row", `${t.wallRow(row + 1)}: ${told.join(", ") || t.empty}`, spaces);
  });
  return h("div", { class: layout.choosesColumns ? "wall open" : "wall" }, rows);
}

/** @param {Azul.Bonuses} bonuses */
function drawBonuses({ row, column, color }) {
  const label = t.bonusesAre(row, column, color);
  const parts = [
    [icon("row"), row],
    [icon("column"), column],
    [icon("colors"), color],
  ];
  return picture(
    "bonuses",
    label,
    parts.map((part) => h("span", {}, part)),
  );
}

/** @param {Azul.Shield} shield */
function drawShield({ tile: color, marker }) {
  const piece = marker ? tile("marker") : isTile(color) && tile(color);
  const holds = marker ? t.marker : describeTiles([color].filter(isTile));
  const crest = drawCrest({ special: "SPECIAL_SHIELD" });
  return picture("shield", `${t.shield}: ${holds}`, [space(piece), crest]);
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
