// Puts the server's messages into sentences.

import { t } from "./language.js";

/** Keeps text of either direction, such as a name, from reordering the sentence around it.
 * @param {string} text */
export function isolate(text) {
  return `\u2068${text}\u2069`;
}

/** @param {(string | false | 0 | undefined)[]} parts */
export function clauses(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/** @param {Azul.Color[]} tiles */
export function describeTiles(tiles) {
  const count = (/** @type {Azul.Color} */ color) => tiles.filter((tile) => tile === color).length;
  return [...new Set(tiles)].map((color) => t.tiles(count(color), color)).join(", ") || t.empty;
}

/** @param {{factory?: number}} take */
export function describeSource({ factory }) {
  return factory ? t.factory(factory) : t.center;
}

/** @param {{line?: number}} take */
export function describeTarget({ line }) {
  return line ? t.line(line) : t.floor;
}

/** @param {string} name @param {Azul.Moved} moved */
export function describeMove(name, { move: { take, place }, effect, chooser }) {
  return clauses(
    take &&
      t.took(name, t.tiles(effect.taken, take.color), describeSource(take), describeTarget(take)),
    place && t.placed(name, place.line, place.column),
    chooser === "CHOOSER_REFEREE" && t.byReferee,
  );
}

/** What fits and what falls. @param {Azul.Move} move @param {Azul.Effect} effect */
export function describePreview({ take, place }, effect) {
  const fallen = effect.toFloor + effect.discarded;
  return clauses(
    place && t.column(place.column),
    take?.line && t.fit(effect.toLine, take.line),
    fallen && t.fall(fallen),
    effect.takesMarker && t.withMarker,
    effect.floorCost && t.costs(effect.floorCost),
    effect.wallPoints && t.wouldScore(effect.wallPoints),
  );
}

/** @param {Azul.Rules} rules */
export function describeRules({ preset, wall }) {
  /** @type {Record<string, string>} */
  const presets = t.presets;
  return wall === "WALL_RULE_GRAY" ? t.grayWall : (presets[preset] ?? t.customRules);
}

/** @param {unknown} error */
export function describeError(error) {
  if (!(error instanceof Error)) return String(error);
  return ("reason" in error && t.reasons[String(error.reason)]) || isolate(error.message);
}
