// Draws the factories, the center, the bag and the lid.

import { describeTiles } from "../text/describe.js";
import { t } from "../text/language.js";
import { icon } from "../ui/controls.js";
import { h, times } from "../ui/dom.js";
import { COLORS, tile } from "./tile.js";

export class Market {
  /** @param {number} count The number of factories. @param {Azul.Rules} rules */
  constructor(count, rules) {
    this.factories = times(count, (index) => {
      const factory = h("div", { class: "factory", "data-number": index + 1 });
      factory.style.setProperty("--index", String(index));
      return factory;
    });
    this.center = h("div", { class: "center" });
    this.bag = h("div", { class: "supply bag", dir: t.direction });
    this.lid = h("div", { class: "supply lid", dir: t.direction });
    /** Where discarded tiles go. */
    this.discards = rules.discards === "DISCARD_RULE_BAG" ? this.bag : this.lid;
    const ring = h(
      "div",
      { class: "ring" },
      h("div", { class: "cloth" }),
      this.factories,
      this.center,
      this.bag,
      this.lid,
    );
    ring.style.setProperty("--count", String(count));
    this.element = h("div", { class: "market" }, ring);
  }

  /** @param {{factory?: number}} take */
  source({ factory }) {
    return factory ? this.factories[factory - 1] : this.center;
  }

  /** @param {Azul.GameState} state */
  show({ factories, center, markerInCenter, bag, lid }) {
    factories.forEach((factory, index) => {
      drawFactory(this.factories[index], factory);
      label(this.factories[index], `${t.factory(index + 1)}: ${describeTiles(factory.tiles)}`);
    });

    const pieces = [
      ...(markerInCenter ? [tile("marker")] : []),
      ...center.map((color) => tile(color)),
    ];
    this.center.replaceChildren(...pieces);
    this.center.style.setProperty("--columns", String(Math.ceil(Math.sqrt(pieces.length || 1))));
    label(
      this.center,
      `${t.center}: ${describeTiles(center)}${markerInCenter ? `, ${t.marker}` : ""}`,
    );

    showSupply(this.bag, "bag", bag);
    showSupply(this.lid, "lid", lid);
    this.lid.hidden = this.discards !== this.lid && !Object.values(lid).some(Boolean);
  }
}

/** @param {HTMLElement} plate @param {Azul.Factory} factory */
export function drawFactory(plate, { tiles }) {
  plate.replaceChildren(
    h(
      "div",
      { class: "tiles" },
      tiles.map((color) => tile(color)),
    ),
  );
}

/** @param {HTMLElement} element @param {string} text */
function label(element, text) {
  element.setAttribute("role", "img");
  element.setAttribute("aria-label", text);
}

/** @param {HTMLElement} element @param {"bag" | "lid"} name @param {Azul.TileCounts} counts */
function showSupply(element, name, { blue, yellow, red, black, white }) {
  const counts = [blue, yellow, red, black, white];
  element.replaceChildren(
    icon(name),
    t[name],
    h(
      "b",
      {},
      counts.reduce((sum, count) => sum + count),
    ),
  );
  element.title = counts.map((count, index) => t.tiles(count, COLORS[index])).join(", ");
}
