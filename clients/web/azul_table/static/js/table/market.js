// Draws the factories, the center, the bag and the lid.

import { clauses, describeTiles } from "../text/describe.js";
import { t } from "../text/language.js";
import { icon } from "../ui/controls.js";
import { h, times } from "../ui/dom.js";
import { describeSpecial, drawCrest, drawFactory } from "./factory.js";
import { COLORS, tile } from "./tile.js";

export class Market {
  /** @param {number} count The number of factories. @param {Azul.Rules} [rules] The official ones by default. */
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
    this.discards = rules?.discards === "DISCARD_RULE_BAG" ? this.bag : this.lid;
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
    const hidden = rules?.factories !== "FACTORY_RULE_SPECIAL";
    /** Says what this round's special factories do. */
    this.legend = h("ul", { class: "specials", dir: t.direction, hidden });
    this.element = h("div", { class: "market" }, ring, this.legend);
  }

  /** @param {{factory?: number}} take */
  source({ factory }) {
    return factory ? this.factories[factory - 1] : this.center;
  }

  /** @param {Azul.GameState} state */
  show({ factories, center, markerInCenter, bag, lid, boards }) {
    const shieldIsHeld = boards.some((board) => board.shield);
    factories.forEach((factory, index) => {
      const plate = this.factories[index];
      const gone = shieldIsHeld && factory.special === "SPECIAL_SHIELD";
      drawFactory(plate, factory);
      plate.classList.toggle("gone", gone);
      const holds = gone ? t.shieldIsHeld : describeTiles(factory.tiles);
      label(plate, clauses(`${t.factory(index + 1)}: ${holds}`, describeSpecial(factory)));
    });
    this.legend.replaceChildren(
      ...factories.flatMap((factory) =>
        factory.special ? h("li", {}, drawCrest(factory), describeSpecial(factory)) : [],
      ),
    );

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
