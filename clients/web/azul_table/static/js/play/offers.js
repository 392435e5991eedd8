// Offers of a draw, of calling the match off and of a take-back: making one, and answering one.

import { call, randomText } from "../api/client.js";
import { seatsHere, walletOf } from "../api/wallet.js";
import { nameIn } from "../text/describe.js";
import { t } from "../text/language.js";
import { button, openDialog } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { peopleElsewhere, seatsInPlay } from "./manage.js";

/** @param {Azul.Match} match */
export function mayOffer(match) {
  const allowed = match.policy?.offers !== false;
  return allowed && seatsInPlay(match).length > 0 && peopleElsewhere(match).length > 0;
}

/** @param {Azul.Match} match @param {Azul.Moved[]} moves Those that stand. @param {AbortSignal} signal */
export function chooseOffer(match, moves, signal) {
  const here = seatsInPlay(match);
  // A take-back undoes the last move of the seat that offers first.
  const last = moves.findLast(({ seat }) => here.includes(seat))?.seat;
  const seats = here.toSorted((a, b) => Number(b === last) - Number(a === last));
  /** @param {Azul.OfferKind} kind */
  const choice = (kind) =>
    button(
      t.makeOffer[kind],
      () => (dialog.close(), answer(match.id, seats, kind, "MAKE", signal)),
    );
  const choices = h(
    "div",
    { class: "stack" },
    h("p", {}, t.offerNote),
    choice("OFFER_KIND_DRAW"),
    choice("OFFER_KIND_ABORT"),
    last !== undefined && choice("OFFER_KIND_TAKE_BACK"),
  );
  const dialog = openDialog(t.offerTitle, choices);
}

/** A notice for each offer that is open, with what this browser can do about it.
 * @param {Azul.Match} match @param {AbortSignal} signal */
export function drawOffers(match, signal) {
  const here = seatsInPlay(match);
  const open = match.offers.filter(({ kind }) => kind !== "OFFER_KIND_REMATCH");
  return open.map(({ kind, seats }) => {
    const silent = here.filter((seat) => !seats.includes(seat));
    const ours = here.length > 0 && !silent.length;
    const names = seats.map((seat) => nameIn(match.seats, seat));
    /** @param {string} label @param {number[]} by @param {Action} action */
    const reply = (label, by, action, look = "") =>
      button(label, () => answer(match.id, by, kind, action, signal), { look });
    // An offer can appear under a finger that was on its way to the board.
    const accept = Object.assign(reply(t.accept, silent, "MAKE", "primary"), { disabled: true });
    setTimeout(() => (accept.disabled = false), 800);
    return h(
      "div",
      { class: "offer" },
      h("p", {}, ours ? t.youOffered(t.offers[kind]) : t.offeredBy(names, t.offers[kind])),
      ours && reply(t.withdraw, here, "WITHDRAW"),
      silent.length > 0 && [accept, reply(t.decline, [silent[0]], "DECLINE")],
    );
  });
}

/** The offers that are gone although no event closed them. @param {Azul.Match} before
 * @param {Azul.Match} after @param {Azul.Frame[]} frames The events between the two. */
export function lapsedOffers(before, after, frames) {
  if (after.result || after.status !== before.status || !seatsHere(after).length) return [];
  const known = [...after.offers, ...frames.map(({ event }) => event.offered?.offer)];
  return before.offers.filter(({ kind }) => !known.some((offer) => offer?.kind === kind));
}

/** @typedef {"MAKE" | "DECLINE" | "WITHDRAW"} Action */

/** People who share this browser answer as one.
 * @param {string} matchId @param {number[]} seats @param {Azul.OfferKind} kind @param {Action} action
 * @param {AbortSignal} signal */
export async function answer(matchId, seats, kind, action, signal) {
  const { tokens } = walletOf(matchId);
  for (const seat of seats) {
    const request = { matchId, token: tokens[seat], kind, requestId: randomText() };
    await call("MatchService/Offer", { ...request, action: `OFFER_ACTION_${action}` }, signal);
  }
}
