// Reads the text of a position, which docs/playing/rules.md defines.

import { colorOf } from "./tile.js";

/** @param {string} position @param {Azul.Layout} layout @returns {Azul.GameState} */
export function stateOf(position, layout) {
  const [, , round, phase, toMove, , factories, center, bag, lid, ...boards] = position.split(" ");
  return {
    round: Number(round),
    phase: /** @type {Azul.Phase} */ (`PHASE_${phase.toUpperCase()}`),
    toMove: Number(toMove) - 1,
    factories: factories.split("/").map(factoryOf),
    center: tilesOf(center),
    markerInCenter: center.includes("*"),
    boards: boards.map((board) => boardOf(board, layout)),
    bag: countsOf(bag),
    lid: countsOf(lid),
    position,
  };
}

/** Such as `BYRR`, `keep:BY` or `pull_Y:YYW`. @param {string} text @returns {Azul.Factory} */
export function factoryOf(text) {
  const [letters, word] = text.split(":").reverse();
  const [kind, pulled] = word?.split("_") ?? [];
  return {
    tiles: tilesOf(letters),
    special: kind ? /** @type {Azul.Special} */ (`SPECIAL_${kind.toUpperCase()}`) : undefined,
    pullColor: pulled ? colorOf(pulled) : undefined,
  };
}

/** @param {string} text @param {Azul.Layout} layout @returns {Azul.Board} */
export function boardOf(text, { floorCosts }) {
  const [score, lines, wall, floor, shield] = text.split(":");
  const caught = shield?.replace("shield=", "");
  const costs = floorCosts.slice(0, floor.replace("-", "").length);
  return {
    score: Number(score),
    lines: lines
      .split("/")
      .map((line) => ({ color: colorOf(line[0]), count: tilesOf(line).length })),
    wall: wall.split("/").map((row) => ({ spaces: [...row].map(colorOf) })),
    floor: tilesOf(floor),
    hasMarker: text.includes("*"),
    shield: caught ? { tile: colorOf(caught), marker: caught === "*" } : undefined,
    floorSpaces: costs.length,
    floorCost: costs.reduce((sum, cost) => sum + cost, 0),
  };
}

/** @param {string} letters */
export function tilesOf(letters) {
  return [...letters.replace(/[*-]/g, "")].map(colorOf);
}

/** @param {string} text */
function countsOf(text) {
  const [blue, yellow, red, black, white] = text.split(",").map(Number);
  return { blue, yellow, red, black, white };
}
