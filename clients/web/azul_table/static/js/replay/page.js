// The page that replays a match of this server, or a record.

import { canAnalyze } from "../api/bots.js";
import { ApiError, call } from "../api/client.js";
import { accessTo } from "../api/wallet.js";
import { rematchOffer } from "../play/rematch.js";
import { showReplay } from "./view.js";

/** Counted in positions, so that it repeats, and agrees with `azul analyze --nodes 200000`. */
const NODES = 200_000;

/** @type {{record: string, reviews: Azul.Review[]} | undefined} The analysis of the game viewed last. */
let kept;

/**
 * @param {HTMLElement} main
 * @param {({matchId: string} | {record: string}) & {thoughts?: import("./thoughts.js").Thought[]}} source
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
  const review = canAnalyze(offer) ? reviewMove : undefined;
  // The lobby opens a finished match here, so its players find the rematch here too.
  const afterEnd = "matchId" in source ? rematchOffer(replay.match, signal) : [];
  showReplay(
    main,
    { replay, ...kept, thoughts: source.thoughts, review, playOn, afterEnd },
    signal,
  );
}

/** @param {string} position @param {Azul.Move} move @param {AbortSignal} signal */
export async function reviewMove(position, move, signal, nodes = NODES) {
  return (await call("BotService/ReviewMove", { position, move, nodes }, signal)).review;
}

/** @param {string} position */
function playOn(position) {
  location.hash = `#/?${new URLSearchParams({ position })}`;
}
