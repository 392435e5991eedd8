// The short rules page, as a dialog so that it can be read in the middle of a game.

import { Board } from "../table/board.js";
import { drawFactory, kindOf } from "../table/factory.js";
import { boardOf, factoryOf, tilesOf } from "../table/position.js";
import { frieze, space, tile } from "../table/tile.js";
import { t } from "../text/language.js";
import { openDialog } from "./controls.js";
import { h } from "./dom.js";

/** @type {(Azul.Color | null)[]} */
const EXAMPLE = [null, "COLOR_YELLOW", null, "COLOR_WHITE", "COLOR_BLUE", "COLOR_YELLOW"];

/** The usual board. The guide is also read where there is no game to take a layout from.
 * @type {Azul.Layout} */
const LAYOUT = {
  wall: ["BYRKW", "WBYRK", "KWBYR", "RKWBY", "YRKWB"].map((row) => ({ spaces: tilesOf(row) })),
  floorCosts: [1, 1, 2, 2, 2, 3, 3],
  multipliers: [],
  bonuses: { row: 2, column: 7, color: 10 },
  choosesColumns: false,
};

export function openGuide() {
  const pictures = new Map([
    [t.guide.goal, drawParts()],
    [t.guide.wall, drawRuns()],
    [t.guide.mosaic, drawPrinted()],
    [t.guide.special, drawSpecials()],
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
  const center = h(
    "div",
    { class: "middle" },
    tilesOf("YYK").map((color) => tile(color)),
  );
  const source = h(
    "div",
    { class: "sources" },
    h("div", {}, plateOf(factoryOf("BRRW")), label("factory")),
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

function drawPrinted() {
  /** @param {string} caption @param {import("./dom.js").Attributes} look */
  const figure = (caption, look) =>
    h(
      "figure",
      {},
      h("div", { class: "wall open" }, space(null, look)),
      h("figcaption", {}, caption),
    );
  return h(
    "div",
    { class: "printed" },
    figure(t.printedSpace, { "data-color": "red" }),
    figure(t.doubledSpace, { "data-color": "blue", "data-factor": "×2" }),
  );
}

function drawSpecials() {
  const samples = ["extra:BYRKK", "pull_Y:YYYRKW", "keep:BBRW", "split:YRRK", "shield:BKWW"];
  const figures = samples.map(factoryOf).map((factory) => {
    const rule = t.specialRules[kindOf(factory.special ?? "SPECIAL_UNSPECIFIED")];
    return h("figure", {}, plateOf(factory), h("figcaption", {}, rule));
  });
  return h("div", { class: "samples" }, figures);
}

/** @param {Azul.Factory} factory */
function plateOf(factory) {
  const plate = h("div", { class: "factory", dir: "ltr" });
  drawFactory(plate, factory);
  return plate;
}
