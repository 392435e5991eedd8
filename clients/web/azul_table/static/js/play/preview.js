// Draws what the server says a move would do: faint tiles where they fit, and a count of what falls.

import { tile } from "../table/tile.js";
import { all, h } from "../ui/dom.js";

/** Stays for as long as the tiles are in hand, since a finger can't hover.
 * @param {HTMLElement} place @param {Azul.Move} move @param {Azul.Effect} effect */
export function drawPreview(place, { take }, effect) {
  const fallen = effect.toFloor + effect.discarded;
  if (!take) {
    place.append(tile(effect.color, "ghost"));
    addNote(place, `+${effect.scoring[0]?.wallTiled?.points}`);
    return;
  }
  addGhosts(
    place,
    take.line ? Array(effect.toLine).fill(effect.color) : fallingPieces(effect),
    "ghost",
  );
  if (take.line && fallen) addNote(place, `↓${fallen}`);
}

/** Voice control finds a button by the text that it shows, so the note joins its label.
 * @param {HTMLElement} place @param {string} text */
function addNote(place, text) {
  place.append(h("span", { class: "note" }, text));
  place.ariaLabel += ` ${text}`;
}

/** Shows on the floor what would fall from the line that is pointed at; with no effect, clears it.
 * @param {import("../table/board.js").Board} board @param {Azul.Effect} [effect] */
export function drawSpill(board, effect) {
  const floor = board.target({});
  for (const ghost of all(board.card, ".spilled")) ghost.remove();
  if (!effect) return;
  addGhosts(floor, fallingPieces(effect), "ghost spilled");
  const { toShield, markerToShield } = effect.special ?? {};
  if (!toShield && !markerToShield) return;
  const caught = tile(markerToShield ? "marker" : effect.color, "ghost spilled");
  board.card.querySelector(".shield .space")?.append(caught);
}

/** @param {Azul.Effect} effect @returns {import("../table/tile.js").Piece[]} */
function fallingPieces({ takesMarker, toFloor, color, special }) {
  return [
    ...(takesMarker && !special?.markerToShield ? ["marker"] : []),
    ...Array(toFloor).fill(color),
  ];
}

/** @param {HTMLElement} place @param {import("../table/tile.js").Piece[]} pieces @param {string} look */
function addGhosts(place, pieces, look) {
  const free = all(place, ".space:not(:has(.tile:not(.ghost)))");
  pieces.forEach((piece, index) => free[index]?.append(tile(piece, look)));
}
