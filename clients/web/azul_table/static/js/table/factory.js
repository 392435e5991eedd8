// Draws one factory, and says what a special one does.

import { t } from "../text/language.js";
import { icon } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { styleName, tile } from "./tile.js";

/** @typedef {"extra" | "pull" | "keep" | "split" | "shield"} Kind */

/** @param {Azul.Special} special */
export function kindOf(special) {
  return /** @type {Kind} */ (special.replace("SPECIAL_", "").toLowerCase());
}

/** @param {HTMLElement} plate @param {Azul.Factory} factory */
export function drawFactory(plate, factory) {
  const tiles = factory.tiles.map((color) => tile(color));
  plate.classList.toggle("special", Boolean(factory.special));
  plate.replaceChildren(h("div", { class: "tiles" }, tiles));
  if (factory.special) plate.append(drawCrest(factory));
}

/** The sign of a special factory. @param {Partial<Azul.Factory>} factory */
export function drawCrest({ special = "SPECIAL_UNSPECIFIED", pullColor }) {
  const kind = kindOf(special);
  const parts = pullColor
    ? [icon(kind), h("span", { class: "pulled", "data-color": styleName(pullColor) }), icon(kind)]
    : [icon(kind)];
  return h("span", { class: "crest", "data-kind": kind, dir: "ltr" }, parts);
}

/** What a factory does in a few words, or nothing for an ordinary one. @param {Azul.Factory} factory */
export function describeSpecial({ special, pullColor }) {
  return special ? t.specials[kindOf(special)](pullColor ? t.color(pullColor) : "") : "";
}
