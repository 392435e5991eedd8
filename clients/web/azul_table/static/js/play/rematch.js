// Offers to play again once a match is over. A rematch can be declined, withdrawn and asked for anew.

import { call, isRefusal } from "../api/client.js";
import { joinRematch } from "../api/seats.js";
import { accessTo, dropWallet, seatsHere, walletOf } from "../api/wallet.js";
import { nameIn } from "../text/describe.js";
import { t } from "../text/language.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { answer } from "./offers.js";

/** The seats that have asked for a rematch that still waits. @param {Azul.Match} match */
export function rematchAskers({ offers }) {
  return offers.find(({ kind }) => kind === "OFFER_KIND_REMATCH")?.seats ?? [];
}

/** Whether a finished match waits for this browser's answer to a rematch. @param {Azul.Match} match */
export function isRematchAsked(match) {
  const askers = rematchAskers(match);
  const unanswered = seatsHere(match).some((seat) => !askers.includes(seat));
  return Boolean(match.result) && askers.length > 0 && unanswered;
}

/** Whether a match's rematch has begun, and was not called off.
 * @param {Azul.Match} match @param {AbortSignal} signal */
export async function hasRematchBegun(match, signal) {
  if (!match.rematchId || match.rematchDeclined || rematchAskers(match).length) return false;
  const request = { ...accessTo(match.id), matchId: match.rematchId };
  try {
    const { status, result } = (await call("MatchService/GetMatch", request, signal)).match;
    return result ? result.ranks.length > 0 : status === "MATCH_STATUS_RUNNING";
  } catch (error) {
    if (isRefusal(error, "MATCH_NOT_FOUND", "WRONG_TOKEN")) return false;
    throw error;
  }
}

/** What a finished match says about its rematch, and what can be done.
 * @param {Azul.Match} match @param {boolean} begun @param {AbortSignal} signal */
export function drawRematch(match, begun, signal) {
  const seats = seatsHere(match);
  const askers = rematchAskers(match);
  const link = (/** @type {string} */ label) =>
    h("a", { class: "button", href: `#/match/${match.rematchId}`, "data-focus": "rematch" }, label);
  /** @param {string | false} news @param {(HTMLElement | false)[]} actions */
  const parts = (news, ...actions) =>
    h(
      "div",
      { class: "rematch" },
      h("p", { role: "status" }, news),
      h("div", { class: "row" }, actions),
    );
  if (!seats.length)
    return parts(false, (begun || askers.length > 0) && !match.private && link(t.watchRematch));
  if (begun) return parts(false, link(t.toRematch));

  const join = async () =>
    (location.hash = `#/match/${await joinRematch(match.id, seats, signal)}`);
  const ask = (/** @type {string} */ label) =>
    button(label, join, { look: "primary", focus: "rematch" });
  if (isRematchAsked(match)) {
    const decline = () => answer(match.id, [seats[0]], "OFFER_KIND_REMATCH", "DECLINE", signal);
    const names = askers.map((seat) => nameIn(match.seats, seat));
    return parts(
      t.offeredBy(names, t.offers.OFFER_KIND_REMATCH),
      ask(t.joinRematch),
      button(t.decline, decline),
    );
  }
  if (askers.length)
    return parts(
      t.youOffered(t.offers.OFFER_KIND_REMATCH),
      link(t.toRematch),
      withdrawButton(match.id, match.rematchId, signal),
    );
  // A match that was called off before its seats were filled has nobody to play again.
  const possible = match.policy?.rematch !== false && match.seats.every(({ name }) => name);
  return parts(match.rematchDeclined && t.rematchDeclined, possible && ask(t.rematch));
}

/** Takes this browser's request back, and goes to the match that was played.
 * @param {string} playedId @param {string} rematchId @param {AbortSignal} signal */
export function withdrawButton(playedId, rematchId, signal) {
  return button(t.withdraw, async () => {
    const seats = Object.keys(walletOf(playedId).tokens).map(Number);
    await answer(playedId, seats, "OFFER_KIND_REMATCH", "WITHDRAW", signal);
    dropWallet(rematchId);
    location.hash = `#/match/${playedId}`;
  });
}
