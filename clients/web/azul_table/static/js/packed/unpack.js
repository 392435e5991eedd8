// Unpacks a game from a page that is one file into what the `Replay` call would answer.
// server/azul/viewer/packing.py packs it, and describes the form.

import { COLORS } from "../table/tile.js";

/** @param {string} packed JSON, compressed by gzip, in base 64. */
export function inflate(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

/** @param {string} packedGame @param {string} packedParts @returns {Promise<import("../replay/view.js").Viewing>} */
export async function unpack(packedGame, packedParts) {
  const [game, parts] = await Promise.all([inflate(packedGame), inflate(packedParts)]);
  const layout = parts[game.layout];
  const start = stateOf(game.start, layout);
  let state = start;
  let turn = 0;
  /** @type {Azul.Frame[]} */
  const frames = game.frames.map(
    (/** @type {any[]} */ [position, first, ...rest], /** @type {number} */ index) => {
      const seat = state.toMove;
      state = stateOf(position, layout);
      if (!rest.length) return { event: first, state };
      const [effect, ...scoring] = rest.map((part) => parts[part]);
      const moved = { ...parts[first], seat, turn: turn++, effect: { ...effect, scoring } };
      return { event: { number: index + 1, moved }, state };
    },
  );
  const { record, reviews, thoughts } = game;
  return {
    replay: { match: { ...game.match, state, layout }, start, frames },
    record,
    reviews,
    thoughts,
  };
}

/** Reads a position's text, as docs/playing/rules.md defines it.
 * @param {string} position @param {Azul.Layout} layout @returns {Azul.GameState} */
function stateOf(position, layout) {
  const [, , round, phase, toMove, , factories, center, bag, lid, ...boards] = position.split(" ");
  return {
    round: Number(round),
    phase: /** @type {Azul.Phase} */ (`PHASE_${phase.toUpperCase()}`),
    toMove: Number(toMove) - 1,
    factories: factories.split("/").map((letters) => ({ tiles: tilesOf(letters) })),
    center: tilesOf(center),
    markerInCenter: center.includes("*"),
    boards: boards.map((board) => boardOf(board, layout)),
    bag: countsOf(bag),
    lid: countsOf(lid),
    position,
  };
}

/** @param {string} text @param {Azul.Layout} layout @returns {Azul.Board} */
function boardOf(text, { floorCosts }) {
  const [score, lines, wall, floor] = text.split(":");
  const costs = floorCosts.slice(0, floor.replace("-", "").length);
  return {
    score: Number(score),
    lines: lines
      .split("/")
      .map((line) => ({ color: colorOf(line[0]), count: tilesOf(line).length })),
    wall: wall.split("/").map((row) => ({ spaces: [...row].map(colorOf) })),
    floor: tilesOf(floor),
    hasMarker: floor.includes("*"),
    floorSpaces: costs.length,
    floorCost: costs.reduce((sum, cost) => sum + cost, 0),
  };
}

/** @param {string} letter @returns {Azul.Color} */
function colorOf(letter) {
  return COLORS["BYRKW".indexOf(letter)] ?? "COLOR_UNSPECIFIED";
}

/** @param {string} letters */
function tilesOf(letters) {
  return [...letters.replace(/[*-]/g, "")].map(colorOf);
}

/** @param {string} text */
function countsOf(text) {
  const [blue, yellow, red, black, white] = text.split(",").map(Number);
  return { blue, yellow, red, black, white };
}
