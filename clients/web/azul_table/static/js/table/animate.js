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
    await animateDeal(table, state, dealt.factories);
  } else if (moved) {
    table.spotlight(moved.seat);
    table.say(table.headline.textContent ?? "", describeMove(table.nameOf(moved.seat), moved));
    if (moved.move.take) await animateTake(table, moved.seat, moved.move.take, moved.effect);
    if (moved.move.send) await slide(table, state);
    if (withScoring) await showScoring(table, moved.effect.scoring);
  }
  table.show(state);
}

/** @param {Table} table @param {Azul.GameState} state
 * @param {Azul.Factory[]} drawn The factories as they were dealt, before any pulled a tile. */
export async function animateDeal(table, state, drawn = state.factories) {
  const { market, motion } = table;
  const factories = drawn.map((factory) => ({
    ...factory,
    tiles: sorted([...factory.tiles, ...(factory.extraTile ? [factory.extraTile] : [])]),
  }));
  table.spotlight();
  table.show({ ...state, factories });
  motion.reveal(market.element);
  const tiles = market.factories.flatMap((factory) => tilesIn(factory));
  const origins = tiles.map((tile) => motion.locate(market.bag, tile.dataset.color));
  await motion.flyAll(origins, tiles, market.bag, 22);
  if (drawn.some((factory) => factory.pullColor)) await slide(table, state);
}

/** Shows a state in which some tiles have gone from one factory to another.
 * @param {Table} table @param {Azul.GameState} state */
async function slide(table, state) {
  const { market, motion } = table;
  const before = table.state;
  /** The drawn tiles of a color that each factory has beyond those in another state.
   * @param {Azul.GameState} other @param {Azul.Color} color */
  const surplus = (other, color) =>
    market.factories.flatMap((plate, index) =>
      tilesIn(plate, color).slice(other.factories[index].tiles.filter((it) => it === color).length),
    );
  const origins = COLORS.map((color) => surplus(state, color).map((tile) => motion.locate(tile)));
  table.show(state);
  await Promise.all(
    COLORS.map((color, index) =>
      motion.flyAll(origins[index], surplus(before, color), market.center),
    ),
  );
}

/** @param {Table} table @param {number} seat @param {Azul.Take} take @param {Azul.Effect} effect */
async function animateTake(table, seat, take, effect) {
  const { market, motion } = table;
  const board = table.boards[seat];
  const locate = (/** @type {HTMLElement} */ tile) => motion.locate(tile);
  const source = market.source(take);
  const taken = tilesIn(source, take.color);
  const marker = effect.takesMarker ? tilesIn(market.center, "marker") : [];
  const leftovers = effect.toCenter.length ? tilesIn(source) : [];
  const others = [...tilesIn(market.center), ...leftovers]
    .filter((tile) => !taken.includes(tile) && !marker.includes(tile))
    .map(locate);
  const origins = [taken.map(locate), marker.map(locate)];

  table.show(afterTake(table, seat, take, effect));

  const landings = [
    ...last(tilesIn(board.target(take), take.color), effect.toLine),
    ...last(board.shielded(), effect.special?.toShield ?? 0),
    ...last(tilesIn(board.target({}), take.color), effect.toFloor),
  ];
  await Promise.all([
    motion.flyAll(origins[0], landings, market.discards),
    motion.flyAll(origins[1], tilesIn(board.card, "marker"), board.score),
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
  const {
    leftOnFactory = [],
    takesShield,
    toShield,
    markerToShield = false,
  } = effect.special ?? {};
  if (factory) state.factories[factory - 1].tiles = leftOnFactory;
  state.center = sorted(
    factory
      ? [...state.center, ...effect.toCenter]
      : state.center.filter((other) => other !== color),
  );
  state.markerInCenter &&= !effect.takesMarker;
  board.hasMarker ||= effect.takesMarker;
  if (takesShield || toShield || markerToShield)
    board.shield = { tile: toShield ? color : "COLOR_UNSPECIFIED", marker: markerToShield };
  if (line) board.lines[line - 1] = { color, count: board.lines[line - 1].count + effect.toLine };
  board.floor = sorted([...board.floor, ...Array(effect.toFloor).fill(color)]);
  board.floorSpaces = Math.min(
    board.floorSpaces + Number(effect.takesMarker && !markerToShield) + effect.toFloor,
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
