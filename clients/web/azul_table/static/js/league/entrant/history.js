// Draws how an entrant's rating has moved, as a line in the band of its interval.

import { h, svg } from "../../ui/dom.js";
import { whole } from "../parts.js";
import { w } from "../text/words.js";

/** Each stretch that one version played has the same width, since a season is mostly waiting.
 * @param {Azul.GetEntrantResponse} entrant */
export function historyChart({ history, boss }) {
  /** @type {Azul.RatingPoint[][]} */
  const stretches = [];
  for (const [index, point] of history.entries()) {
    if (point.version !== history[index - 1]?.version) stretches.push([]);
    stretches[stretches.length - 1].push(point);
  }
  const shown = stretches.slice(-8);
  const ticks = ticksFor(shown);
  const [low, high] = [ticks[0], ticks[ticks.length - 1]];
  const y = (/** @type {number} */ rating) => (100 * (high - rating)) / (high - low);
  const width = 100 / shown.length;

  const curves = shown.flatMap((stretch, index) => {
    const points = stretch.length > 1 ? stretch : [stretch[0], stretch[0]];
    /** @param {number} side -1, 0 or 1, for the interval's low end, middle or high end. */
    const path = (side) =>
      points.map(({ rating, margin }, at) => {
        const x = width * (index + 0.04 + (0.92 * at) / (points.length - 1));
        return `${x},${y(rating + side * margin)}`;
      });
    return [
      svg("polygon", { points: [...path(1), ...path(-1).reverse()].join(" ") }),
      svg("polyline", { points: path(0).join(" ") }),
    ];
  });
  const grid = ticks.flatMap((rating) => [
    svg("line", { x2: "100%", y1: `${y(rating)}%`, y2: `${y(rating)}%` }),
    svg("text", { y: `${y(rating)}%`, dx: -8, dy: 4, "text-anchor": "end" }, whole(rating)),
  ]);
  const marks = shown.flatMap((stretch, index) => {
    const last = stretch[stretch.length - 1];
    const middle = { x: `${width * (index + 0.5)}%`, y: "100%", dy: 18, "text-anchor": "middle" };
    return [
      svg("circle", { cx: `${width * (index + 0.96)}%`, cy: `${y(last.rating)}%`, r: 4 }),
      !boss && svg("text", middle, w.shortVersion(last.version)),
    ];
  });
  const plot = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, curves);
  const chart = svg("svg", { role: "img", "aria-label": w.history }, grid, plot, marks);
  return h("figure", { class: "history", dir: "ltr" }, chart);
}

/** Round ratings that enclose the lines, and the interval at the end of each. The first games' wide
 * intervals may leave the chart. @param {Azul.RatingPoint[][]} stretches */
function ticksFor(stretches) {
  const ratings = stretches.flatMap((stretch) => {
    const { rating, margin } = stretch[stretch.length - 1];
    return [rating - margin - 10, rating + margin + 10, ...stretch.map((point) => point.rating)];
  });
  const [low, high] = [Math.min(...ratings), Math.max(...ratings)];
  const step = [10, 25, 50, 100, 200, 500].find((size) => high - low <= 5 * size) ?? 1000;
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}
