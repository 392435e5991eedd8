// Keeps each match's tokens in this browser, so that a reload loses no seat.

import { forget, namesAfter, recall, remember } from "../ui/storage.js";

/**
 * What this browser holds for one match. Several people may share it, each with a seat.
 * @typedef {{tokens: Record<number, string>, creatorToken: string, invitations: string[]}} Wallet
 */

/** @param {string} matchId @returns {Wallet} */
export function walletOf(matchId) {
  return recall(`match.${matchId}`, { tokens: {}, creatorToken: "", invitations: [] });
}

/** @param {string} matchId @param {(wallet: Wallet) => unknown} change */
export function changeWallet(matchId, change) {
  const wallet = walletOf(matchId);
  change(wallet);
  if (wallet.creatorToken || Object.keys(wallet.tokens).length)
    remember(`match.${matchId}`, wallet);
  else dropWallet(matchId);
}

/** @param {string} matchId */
export function dropWallet(matchId) {
  forget(`match.${matchId}`);
}

/** The matches that were created or joined here. */
export function matchesHere() {
  return namesAfter("match.");
}

/** @param {Azul.Match} match */
export function isHost({ id }) {
  return Boolean(walletOf(id).creatorToken);
}

/** The seats that are played here, less any that has since been opened or given to a bot.
 * @param {Azul.Match} match */
export function seatsHere({ id, seats }) {
  return Object.keys(walletOf(id).tokens)
    .map(Number)
    .filter((seat) => seats[seat]?.name && !seats[seat].bot);
}

/** The seats that were played here until the host opened them or gave them to a bot.
 * @param {Azul.Match} match */
export function seatsLost(match) {
  // A seat of a rematch is opened again when its own player withdraws.
  if (match.rematchOf && !match.moves) return [];
  const here = seatsHere(match);
  return Object.keys(walletOf(match.id).tokens)
    .map(Number)
    .filter((seat) => !here.includes(seat));
}

/** Whether the match waits for a move from this browser. @param {Azul.Match} match */
export function waitsForUs(match) {
  return match.toMove !== undefined && seatsHere(match).includes(match.toMove);
}

/** The invitation with which a seat was taken here. It outlasts the seat, so that a guest who has
 * left can come back. @param {string} matchId */
export function invitationTo(matchId) {
  return recall(`invitation.${matchId}`, "");
}

/** @param {string} matchId @param {string | undefined} invitation */
export function keepInvitation(matchId, invitation) {
  if (invitation) remember(`invitation.${matchId}`, invitation);
}

/** The fields that let a call read the match, also if it is private. @param {string} matchId */
export function accessTo(matchId, invitation = invitationTo(matchId)) {
  const { tokens, creatorToken } = walletOf(matchId);
  return { matchId, token: creatorToken || Object.values(tokens)[0] || invitation };
}

/** A browser sends no server the part after `#`, so the invitation stays out of logs.
 * @param {string} matchId @param {number} seat */
export function invitationLink(matchId, seat) {
  const query = new URLSearchParams({ seat: String(seat + 1) });
  const invitation = walletOf(matchId).invitations[seat];
  if (invitation) query.set("invitation", invitation);
  return new URL(`#/match/${matchId}?${query}`, location.href).href;
}
