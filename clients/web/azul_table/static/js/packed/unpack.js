// Unpacks a game from a page that is one file into what the `Replay` call would answer.
// server/azul/viewer/packing.py packs it, and describes the form.

import { stateOf } from "../table/position.js";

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
