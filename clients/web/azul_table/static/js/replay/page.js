// The page that replays a match of this server, or a record.

import { canAnalyze } from "../api/bots.js";
import { ApiError, call } from "../api/client.js";
import { accessTo, seatsHere } from "../api/wallet.js";
import { recordLink } from "../lobby/record.js";
import { drawRematch, hasRematchBegun } from "../play/rematch.js";
import { showReplay } from "./view.js";

/** @type {{record: string, reviews: Azul.Review[]} | undefined} The analysis of the game viewed last. */
let kept;

/**
 * @param {HTMLElement} main
 * @param {{matchId: string} | {record: string}} source
 * @param {AbortSignal} signal
 */
export async function replayPage(main, source, signal) {
  if ("record" in source && !source.record) throw new ApiError("NO_RECORD", "");
  const request = "matchId" in source ? accessTo(source.matchId) : { record: source.record };
  const [replay, { record }, offer] = await Promise.all([
    call("MatchService/Replay", request, signal),
    "record" in request ? request : call("MatchService/GetRecord", request, signal),
    call("BotService/ListBots", {}, signal),
  ]);
  if (kept?.record !== record) kept = { record, reviews: [] };
  const { match } = replay;
  const review = canAnalyze(offer) ? reviewMove : undefined;
  // The lobby opens a finished match here, so its players find the rematch here too. This page does
  // not follow the match, so it tells of no request, which might be withdrawn meanwhile.
  const unasked = { ...match, offers: [], rematchDeclined: false };
  const begun = await hasRematchBegun(match, signal);
  const afterEnd = "matchId" in source ? [drawRematch(unasked, begun, signal)] : [];
  // Only its players can open a private match.
  const shareAt = match.private ? new URL(recordLink(record), location.href).href : "";
  showReplay(main, { replay, ...kept, review, playOn, afterEnd, shareAt }, signal);

  /** @param {string} position @param {number | undefined} seat */
  function playOn(position, seat = seatsHere(match).at(0)) {
    const query = new URLSearchParams({ position });
    if (seat !== undefined) query.set("seat", String(seat + 1));
    location.hash = `#/?${query}`;
  }
}

/** With no limit given, the server searches as `azul analyze` does, so the two agree.
 * @param {string} position @param {Azul.Move} move @param {AbortSignal} signal */
export async function reviewMove(position, move, signal) {
  return (await call("BotService/ReviewMove", { position, move }, signal)).review;
}
