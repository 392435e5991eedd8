// Moves the tiles as an event says. The event tells every count, and its frame tells the state that
// follows, so nothing here decides where a tile goes.

import { describeMove } from "../text/describe.js";
import { t } from "../text/language.js";
import { showScoring } from "./scoring.js";
import { COLORS, styleName, tilesIn } from "./tile.js";

/** @typedef {import("./table.js").Table} Table */

/** Takes the table from the state before an event to the state after it.
 * @param {Table} table @param {Azul.Frame} frame @param {boolean} withScoring Step by step. */
export async function animate(table, { event: { dealt, moved }, state }, withScoring = true) {
  if (dealt) {
    table.say(t.round(dealt.round), dealt.bagRefilled ? t.bagRefilled : "");
    await animateDeal(table, state);
  } else if (moved) {
    table.spotlight(moved.seat);
    table.say(table.headline.textContent ?? "", describeMove(table.nameOf(moved.seat), moved));
    if (moved.move.take) await animateTake(table, moved.seat, moved.move.take, moved.effect);
    if (withScoring) await showScoring(table, moved.effect.scoring);
  }
  table.show(state);
}

/** @param {Table} table @param {Azul.GameState} state */
export async function animateDeal(table, state) {
  const { market, motion } = table;
  table.spotlight();
  table.show(state);
  motion.reveal(market.element);
  const tiles = market.factories.flatMap((factory) => tilesIn(factory));
  const origins = tiles.map((tile) => motion.locate(market.bag, tile.dataset.color));
  await motion.flyAll(origins, tiles, market.bag, 22);
}

/** @param {Table} table @param {number} seat @param {Azul.Take} take @param {Azul.Effect} effect */
async function animateTake(table, seat, take, effect) {
  const { market, motion } = table;
  const board = table.boards[seat];
  const locate = (/** @type {HTMLElement} */ tile) => motion.locate(tile);
  const source = market.source(take);
  const taken = tilesIn(source, take.color);
  const marker = effect.takesMarker ? tilesIn(market.center, "marker") : [];
  const others = [...new Set([...tilesIn(market.center), ...tilesIn(source)])]
    .filter((tile) => !taken.includes(tile) && !marker.includes(tile))
    .map(locate);
  const origins = [taken.map(locate), marker.map(locate)];

  table.show(afterTake(table, seat, take, effect));

  const floor = board.target({});
  const landings = [
    ...last(tilesIn(board.target(take), take.color), effect.toLine),
    ...last(tilesIn(floor, take.color), effect.toFloor),
  ];
  await Promise.all([
    motion.flyAll(origins[0], landings, market.discards),
    motion.flyAll(origins[1], tilesIn(floor, "marker"), board.score),
    ...[...COLORS, /** @type {const} */ ("marker")].map((piece) => {
      const sliding = others.filter(({ color }) => color === styleName(piece));
      return motion.flyAll(sliding, tilesIn(market.center, piece), market.center, 0);
    }),
  ]);
}

/**
 * The table between a take and the scoring that it may set off, which no frame shows.
 * @param {Table} table @param {number} seat @param {Azul.Take} take @param {Azul.Effect} effect
 */
function afterTake(table, seat, { factory, color, line }, effect) {
  const state = structuredClone(table.state);
  const board = state.boards[seat];
  if (factory) state.factories[factory - 1].tiles = [];
  state.center = sorted(
    factory
      ? [...state.center, ...effect.toCenter]
      : state.center.filter((other) => other !== color),
  );
  state.markerInCenter &&= !effect.takesMarker;
  board.hasMarker ||= effect.takesMarker;
  if (line) board.lines[line - 1] = { color, count: board.lines[line - 1].count + effect.toLine };
  board.floor = sorted([...board.floor, ...Array(effect.toFloor).fill(color)]);
  board.floorSpaces = Math.min(
    board.floorSpaces + Number(effect.takesMarker) + effect.toFloor,
    table.layout.floorCosts.length,
  );
  board.floorCost += effect.floorCost;
  return state;
}

/** @param {Azul.Color[]} tiles */
function sorted(tiles) {
  return tiles.toSorted((a, b) => COLORS.indexOf(a) - COLORS.indexOf(b));
}

/** @param {HTMLElement[]} tiles @param {number} count */
function last(tiles, count) {
  return tiles.slice(tiles.length - count);
}
