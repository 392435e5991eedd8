// One tile, and one space that can hold a tile.

import { all, h } from "../ui/dom.js";

/** @typedef {Azul.Color | "marker"} Piece */

/** @type {Azul.Color[]} In the order in which the server sorts tiles. */
export const COLORS = ["COLOR_BLUE", "COLOR_YELLOW", "COLOR_RED", "COLOR_BLACK", "COLOR_WHITE"];

const LETTERS = "BYRKW";

/** The color that a letter of the notation stands for. @param {string} letter @returns {Azul.Color} */
export function colorOf(letter) {
  return COLORS[LETTERS.indexOf(letter)] ?? "COLOR_UNSPECIFIED";
}

/** @param {Azul.Color} color */
export function letterOf(color) {
  return LETTERS[COLORS.indexOf(color)];
}

/** The name that the style sheets know a piece by. @param {Piece} piece */
export function styleName(piece) {
  return piece.replace("COLOR_", "").toLowerCase();
}

/** @param {Piece} piece */
export function tile(piece, look = "") {
  return h("span", { class: `tile ${look}`, "data-color": styleName(piece) });
}

/** @param {HTMLElement | false | null} content @param {import("../ui/dom.js").Attributes} attributes */
export function space(content, attributes = {}) {
  return h("span", { class: "space", ...attributes }, content);
}

/** The tiles inside an element, or those of one color. @param {ParentNode} place @param {Piece} [piece] */
export function tilesIn(place, piece) {
  return all(place, piece ? `.tile[data-color="${styleName(piece)}"]` : ".tile");
}

/** @param {Azul.Color} color */
export function isTile(color) {
  return color !== "COLOR_UNSPECIFIED";
}

/** The five tiles in a row, as an ornament. */
export function frieze() {
  return h(
    "div",
    { class: "frieze" },
    COLORS.map((color) => tile(color)),
  );
}
