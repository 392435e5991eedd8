// Offers to play again once a match is over.

import { joinRematch } from "../api/seats.js";
import { seatsHere } from "../api/wallet.js";
import { t } from "../text/language.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** A button for a player, or a link for a spectator once there is a rematch to watch.
 * @param {Azul.Match} match @param {AbortSignal} signal @returns {HTMLElement[]} */
export function rematchOffer(match, signal) {
  const seats = seatsHere(match);
  // A match that was called off before its seats were filled has nobody to play again.
  if (match.seats.some(({ name }) => !name)) return [];
  if (!seats.length) {
    const watch = h("a", { class: "button", href: `#/match/${match.rematchId}` }, t.watchRematch);
    return match.rematchId && !match.private ? [watch] : [];
  }
  const join = async () =>
    (location.hash = `#/match/${await joinRematch(match.id, seats, signal)}`);
  const label = match.rematchId ? t.joinRematch : t.rematch;
  return [button(label, join, { look: "primary", focus: "rematch" })];
}
