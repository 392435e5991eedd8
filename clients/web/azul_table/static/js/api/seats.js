// Takes seats, and keeps their tokens in this browser so that a reload loses none.

import { recall, remember } from "../ui/storage.js";
import { call, randomText } from "./client.js";

/**
 * What this browser holds for one match. Several people may share it, each with a seat.
 * @typedef {{tokens: Record<number, string>, creatorToken: string, invitations: string[]}} Wallet
 */

/** @param {string} matchId @returns {Wallet} */
export function walletOf(matchId) {
  return recall(`match.${matchId}`, { tokens: {}, creatorToken: "", invitations: [] });
}

/** The seats that are played here. @param {string} matchId */
export function seatsHere(matchId) {
  return Object.keys(walletOf(matchId).tokens).map(Number);
}

/** The fields that let a call read the match, also if it is private. @param {string} matchId */
export function accessTo(matchId, invitation = "") {
  const { tokens, creatorToken } = walletOf(matchId);
  return { matchId, token: creatorToken || Object.values(tokens)[0] || invitation };
}

/** @param {object} settings A `CreateMatchRequest`. @param {AbortSignal} signal */
export async function createMatch(settings, signal) {
  const request = { ...settings, requestId: randomText(), creatorToken: randomText() };
  const { match, creatorToken, invitations } = await call(
    "MatchService/CreateMatch",
    request,
    signal,
  );
  remember(`match.${match.id}`, { tokens: {}, creatorToken, invitations });
  return { matchId: match.id, invitations };
}

/**
 * @param {{matchId: string, name: string, seat?: number, invitation?: string}} wish
 * @param {AbortSignal} signal
 */
export async function joinMatch(wish, signal) {
  const request = { ...wish, requestId: randomText(), token: randomText() };
  const { seat, token } = await call("MatchService/JoinMatch", request, signal);
  const wallet = walletOf(wish.matchId);
  wallet.tokens[seat] = token;
  remember(`match.${wish.matchId}`, wallet);
}

/** A browser sends no server the part after `#`, so the invitation stays out of logs.
 * @param {string} matchId @param {number} seat */
export function invitationLink(matchId, seat) {
  const query = new URLSearchParams({ seat: String(seat + 1) });
  const invitation = walletOf(matchId).invitations[seat];
  if (invitation) query.set("invitation", invitation);
  return new URL(`#/match/${matchId}?${query}`, location.href).href;
}
