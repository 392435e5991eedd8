// The short rules page, as a dialog so that it can be read in the middle of a game.

import { frieze, space, tile } from "../table/tile.js";
import { t } from "../text/language.js";
import { openDialog } from "./controls.js";
import { h } from "./dom.js";

/** @type {(Azul.Color | null)[]} */
const EXAMPLE = [null, "COLOR_YELLOW", null, "COLOR_WHITE", "COLOR_BLUE", "COLOR_YELLOW"];

export function openGuide() {
  const { goal, draft, wall, floor, end, variants, keys } = t.guide;
  const spaces = EXAMPLE.map((color) => space(color && tile(color)));
  spaces[4].classList.add("counted");
  const example = h(
    "figure",
    {},
    h("div", { class: "example", dir: "ltr" }, spaces),
    h("figcaption", {}, t.runs(3, 2, 5)),
  );
  const sections = [goal, draft, wall, floor, end, variants, keys].map((section) =>
    h(
      "section",
      {},
      h("h3", {}, section.title),
      h("p", {}, section.text),
      section === wall && example,
    ),
  );
  openDialog(t.howToPlay, h("div", { class: "guide stack" }, frieze(), sections));
}
