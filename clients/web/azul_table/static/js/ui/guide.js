// The short rules page, as a dialog so that it can be read in the middle of a game.

import { Board } from "../table/board.js";
import { drawFactory } from "../table/market.js";
import { boardOf, tilesOf } from "../table/position.js";
import { frieze, space, tile } from "../table/tile.js";
import { t } from "../text/language.js";
import { openDialog } from "./controls.js";
import { h } from "./dom.js";

/** @type {(Azul.Color | null)[]} */
const EXAMPLE = [null, "COLOR_YELLOW", null, "COLOR_WHITE", "COLOR_BLUE", "COLOR_YELLOW"];

/** The usual board. The guide is also read where there is no game to take a layout from. */
const LAYOUT = /** @type {Azul.Layout} */ ({
  wall: ["BYRKW", "WBYRK", "KWBYR", "RKWBY", "YRKWB"].map((row) => ({ spaces: tilesOf(row) })),
  floorCosts: [1, 1, 2, 2, 2, 3, 3],
});

export function openGuide() {
  const pictures = new Map([
    [t.guide.goal, drawParts()],
    [t.guide.wall, drawRuns()],
  ]);
  const sections = Object.values(t.guide).map((section) =>
    h("section", {}, h("h3", {}, section.title), h("p", {}, section.text), pictures.get(section)),
  );
  openDialog(t.howToPlay, h("div", { class: "guide stack" }, frieze(), sections));
}

/** A factory, the center and a board, with the name of each part. */
function drawParts() {
  const board = new Board(0, LAYOUT, "sample");
  board.name.textContent = t.player(1);
  board.show(boardOf("7:-/YY/K/-/BBB:..R../.B.../...../...../.....:W", LAYOUT));
  const label = (/** @type {keyof typeof t.parts} */ part) =>
    h("span", { class: "part", "data-part": part, dir: t.direction }, t.parts[part]);
  board.card.append(label("score"), label("lines"), label("wall"), label("floor"));
  const factory = h("div", { class: "factory" });
  drawFactory(factory, { tiles: tilesOf("BRRW") });
  const center = h(
    "div",
    { class: "middle" },
    tilesOf("YYK").map((color) => tile(color)),
  );
  const source = h(
    "div",
    { class: "sources" },
    h("div", {}, factory, label("factory")),
    h("div", {}, center, label("center")),
    h("div", {}, tile("marker"), label("marker")),
  );
  return h("div", { class: "parts", dir: "ltr" }, source, board.element);
}

function drawRuns() {
  const spaces = EXAMPLE.map((color) => space(color && tile(color)));
  spaces[4].classList.add("counted");
  return h(
    "figure",
    {},
    h("div", { class: "example", dir: "ltr" }, spaces),
    h("figcaption", {}, t.runs(3, 2, 5)),
  );
}
