// Takes seats. Each such errand is written down with its tokens before it is sent, and crossed out
// once it is answered. After a reload it is sent again, and the server repeats its first answer.

import { forget, namesAfter, recall, remember } from "../ui/storage.js";
import { ApiError, call, isRefusal, randomText } from "./client.js";
import { changeWallet, dropWallet, keepInvitation, walletOf } from "./wallet.js";

/** @typedef {Azul.Sparse<Azul.CreateMatchRequest>} Settings */
/** @typedef {{matchId: string, name: string, seat?: number, invitation?: string}} Wish */
/** @typedef {{requestId: string, token: string}} Claim */

/** Each errand returns the id of the match in which it took a seat. */
const ERRANDS = {
  /** @param {{settings: Settings, people: ({seat: number, name: string} & Claim)[]}} details
   * @param {AbortSignal} signal */
  async start({ settings, people }, signal) {
    const created = await call("MatchService/CreateMatch", settings, signal);
    const { match, creatorToken, invitations } = created;
    changeWallet(match.id, (wallet) => Object.assign(wallet, { creatorToken, invitations }));
    for (const person of people) {
      const request = { ...person, matchId: match.id, invitation: invitations[person.seat] };
      await ERRANDS.join(request, signal).catch(async (error) => {
        // A stranger may have been quicker to a listed match. It is ours all the same.
        if (isRefusal(error, "SEAT_TAKEN", "MATCH_FULL")) return;
        // A name that the server refuses must leave no match behind.
        if (isRefusal(error, "INVALID_FIELD")) {
          await call("MatchService/DeleteMatch", { matchId: match.id, creatorToken }, signal);
          dropWallet(match.id);
        }
        throw error;
      });
    }
    return match.id;
  },

  /** @param {Wish & Claim} request @param {AbortSignal} signal */
  async join(request, signal) {
    const { seat, token } = await call("MatchService/JoinMatch", request, signal);
    keepInvitation(request.matchId, request.invitation);
    changeWallet(request.matchId, (wallet) => (wallet.tokens[seat] = token));
    return request.matchId;
  },

  /** @param {{matchId: string, seat: number, name: string} & Claim} request @param {AbortSignal} signal */
  async reassign(request, signal) {
    const { matchId, seat, token } = request;
    const { creatorToken } = walletOf(matchId);
    await call("MatchService/ReassignSeat", { ...request, creatorToken }, signal);
    changeWallet(matchId, (wallet) => (wallet.tokens[seat] = token));
    return matchId;
  },

  /** @param {{matchId: string, seats: number[], requestId?: string}} details @param {AbortSignal} signal */
  async rematch({ matchId, seats, requestId }, signal) {
    const { tokens, creatorToken } = walletOf(matchId);
    let rematchId = "";
    for (const seat of seats) {
      const token = tokens[seat];
      const request = { matchId, token, requestId: requestId && `${requestId}.${seat}` };
      rematchId = (await call("MatchService/Rematch", request, signal)).match.id;
      keepInvitation(rematchId, token);
      changeWallet(rematchId, (wallet) => {
        wallet.tokens[seat] = token;
        wallet.creatorToken = creatorToken;
      });
    }
    return rematchId;
  },
};

/** @typedef {{kind: keyof typeof ERRANDS, details: any}} Errand */

/** Creates a match, and seats the people who are here.
 * @param {Settings} settings @param {{seat: number, name: string}[]} people @param {AbortSignal} signal */
export function startMatch(settings, people, signal) {
  const details = {
    settings: { ...settings, requestId: randomText(), creatorToken: randomText() },
    people: people.map((person) => ({ ...person, ...newClaim() })),
  };
  return run(randomText(), { kind: "start", details }, signal);
}

/** @param {Wish} wish @param {AbortSignal} signal */
export function joinMatch(wish, signal) {
  return run(randomText(), { kind: "join", details: { ...wish, ...newClaim() } }, signal);
}

/** As the match's host, gives a seat to a person at this browser.
 * @param {{matchId: string, seat: number, name: string}} wish @param {AbortSignal} signal */
export function seatPersonHere(wish, signal) {
  return run(randomText(), { kind: "reassign", details: { ...wish, ...newClaim() } }, signal);
}

/** Takes these seats again in the match's rematch.
 * @param {string} matchId @param {number[]} seats @param {AbortSignal} signal */
export function joinRematch(matchId, seats, signal) {
  return run(
    randomText(),
    { kind: "rematch", details: { matchId, seats, requestId: randomText() } },
    signal,
  );
}

/**
 * Finishes the errands that a reload or a closed tab left unanswered.
 * @param {AbortSignal} signal @param {string} [matchId] Only those about this match.
 * @returns {Promise<string[]>} The matches in which they took a seat.
 */
export async function finishErrands(signal, matchId) {
  const matches = [];
  for (const [id, errand] of unanswered()) {
    if (matchId && errand.details.matchId !== matchId) continue;
    try {
      matches.push(await run(id, errand, signal));
    } catch (error) {
      // A refused errand took no seat, and the page will show what can be done instead.
      if (!(error instanceof ApiError)) throw error;
    }
  }
  return matches;
}

/** Whether a match that was asked for here has not been confirmed. */
export function isStartUnanswered() {
  return unanswered().some(([, errand]) => errand.kind === "start");
}

/** Gives up on such matches. */
export function dropUnansweredStarts() {
  for (const [id, errand] of unanswered()) if (errand.kind === "start") forget(`errand.${id}`);
}

/** @returns {[string, Errand][]} */
function unanswered() {
  return namesAfter("errand.").flatMap((id) => {
    const errand = recall(`errand.${id}`, /** @type {Errand | null} */ (null));
    return errand ? [[id, errand]] : [];
  });
}

/** @param {string} id @param {Errand} errand @param {AbortSignal} signal */
async function run(id, errand, signal) {
  remember(`errand.${id}`, errand);
  try {
    const matchId = await ERRANDS[errand.kind](errand.details, signal);
    forget(`errand.${id}`);
    return matchId;
  } catch (error) {
    // Only a refusal settles it. If the page was left, the server may have acted all the same.
    if (error instanceof ApiError) forget(`errand.${id}`);
    throw error;
  }
}

function newClaim() {
  return { requestId: randomText(), token: randomText() };
}
