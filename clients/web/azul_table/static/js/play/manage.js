// What a player can do to a match besides moving. Each of these asks first where that matters.

import { hostedBot } from "../api/bots.js";
import { call, isRefusal, randomText } from "../api/client.js";
import { seatPersonHere } from "../api/seats.js";
import { accessTo, changeWallet, isHost, seatsHere, walletOf } from "../api/wallet.js";
import { botIn, loadPlan } from "../lobby/plan.js";
import { seatRow } from "../lobby/seat.js";
import { standingFrames } from "../replay/steps.js";
import { nameIn } from "../text/describe.js";
import { t } from "../text/language.js";
import { ask, field, notify, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** The seats here that have not forfeited. @param {Azul.Match} match */
export function seatsInPlay(match) {
  return seatsHere(match).filter((seat) => !match.seats[seat].forfeited);
}

/** @param {Azul.Match} match @param {AbortSignal} signal */
export async function resign(match, signal) {
  const seats = seatsInPlay(match);
  let seat = seats.includes(match.state.toMove) ? match.state.toMove : seats[0];
  const note = h("p", {}, t.resignNote(nameIn(match.seats, seat)));
  const who = select(namesOf(match, seats), String(seat), (value) => {
    seat = Number(value);
    note.textContent = t.resignNote(nameIn(match.seats, seat));
  });
  const parts = seats.length > 1 ? [field(t.whoResigns, who), note] : [note];
  if (!(await ask(t.resignQuestion, t.resign, ...parts))) return;
  const token = walletOf(match.id).tokens[seat];
  await call("MatchService/Resign", { matchId: match.id, token }, signal);
}

/** Whether every seat is a bot's or is played here. @param {Azul.Match} match */
export function isAlone(match) {
  const here = seatsHere(match);
  return match.seats.every(({ bot }, seat) => bot || here.includes(seat));
}

/** Only where nobody elsewhere would have a move undone. @param {Azul.Match} match */
export function mayTakeBack(match) {
  return isAlone(match) && isHost(match) && seatsInPlay(match).length > 0;
}

/** Undoes the last move that was made here, and the bots' replies to it.
 * @param {string} matchId @param {AbortSignal} signal */
export async function takeBack(matchId, signal) {
  const { creatorToken } = walletOf(matchId);
  for (;;) {
    const { match, frames } = await call("MatchService/Replay", accessTo(matchId), signal);
    const made = standingFrames(frames).flatMap(({ event }) => event.moved ?? []);
    const ours = made.findLastIndex(({ seat }) => seatsInPlay(match).includes(seat));
    if (ours < 0) return notify(t.nothingToTakeBack);
    const moves = made.length - ours;
    const request = { matchId, creatorToken, moves, turn: match.turn, requestId: randomText() };
    try {
      return void (await call("MatchService/TakeBack", request, signal));
    } catch (error) {
      // A bot has replied meanwhile, so there is one more move to undo.
      if (!isRefusal(error, "WRONG_TURN")) throw error;
    }
  }
}

/** The seats of people elsewhere who are still in the game. @param {Azul.Match} match */
export function peopleElsewhere(match) {
  const here = seatsHere(match);
  return [...match.seats.keys()].filter((seat) => {
    const { name, bot, forfeited } = match.seats[seat];
    return name && !bot && !forfeited && !here.includes(seat);
  });
}

/** @param {Azul.Match} match @param {Azul.BotInfo[]} bots @param {AbortSignal} signal */
export async function letBotPlayOn(match, bots, signal) {
  const seats = peopleElsewhere(match);
  let seat = seats.includes(match.state.toMove) ? match.state.toMove : seats[0];
  const plan = botPlan(bots);
  const row = h("div", {}, seatRow(plan, seat, bots, {}));
  const who = select(namesOf(match, seats), String(seat), (value) => {
    seat = Number(value);
    row.replaceChildren(seatRow(plan, seat, bots, {}));
  });
  const parts = [field(t.whoLeft, who), row, h("p", {}, t.botPlaysOnNote)];
  const bot = (await ask(t.letBotPlayOn, t.giveSeat, ...parts)) && botIn(bots, plan);
  if (bot) await reassign(match.id, seat, hostedBot(bot, plan.level), signal);
}

/** Gives an open seat to a bot or to a person here.
 * @param {string} matchId @param {number} seat @param {AbortSignal} signal */
export async function fillSeat(matchId, seat, signal) {
  const { bots } = await call("BotService/ListBots", {}, signal);
  const plan = botPlan(bots);
  const row = seatRow(plan, seat, bots, { here: t.personHere });
  if (!(await ask(t.fillSeat(seat + 1), t.giveSeat, row))) return;
  // The friend may have come while the dialog was open.
  const { match } = await call("MatchService/GetMatch", accessTo(matchId), signal);
  if (match.seats[seat].name) return notify(t.reasons.SEAT_TAKEN);
  const bot = botIn(bots, plan);
  if (bot) await reassign(matchId, seat, hostedBot(bot, plan.level), signal);
  else await seatPersonHere({ matchId, seat, name: plan.name || t.player(seat + 1) }, signal);
}

/** Gives up this browser's seats in a match that has not started, and goes to the lobby.
 * @param {Azul.Match} match @param {AbortSignal} signal */
export async function leave(match, signal) {
  for (const seat of seatsHere(match)) {
    const token = walletOf(match.id).tokens[seat];
    await call("MatchService/LeaveMatch", { matchId: match.id, token }, signal);
    changeWallet(match.id, (wallet) => delete wallet.tokens[seat]);
  }
  location.hash = "#/";
}

/** @param {string} matchId @param {AbortSignal} signal */
export async function callOff(matchId, signal) {
  if (!(await ask(t.callOffQuestion, t.callOff, h("p", {}, t.callOffNote)))) return;
  const { creatorToken } = walletOf(matchId);
  await call("MatchService/AbortMatch", { matchId, creatorToken }, signal);
}

/** @param {string} matchId @param {number} seat @param {{bot: string, name: string}} holder
 * @param {AbortSignal} signal */
async function reassign(matchId, seat, holder, signal) {
  const { creatorToken } = walletOf(matchId);
  const request = { matchId, creatorToken, seat, ...holder, requestId: randomText() };
  await call("MatchService/ReassignSeat", request, signal);
}

/** The bot that was last chosen in the lobby, or else the first.
 * @param {Azul.BotInfo[]} bots @returns {import("../lobby/plan.js").SeatPlan} */
function botPlan(bots) {
  const chosen = loadPlan(bots).seats.find((seat) => botIn(bots, seat));
  return { kind: bots.length ? `bot:${bots[0].name}` : "here", level: 3, ...chosen, name: "" };
}

/** @param {Azul.Match} match @param {number[]} seats */
function namesOf(match, seats) {
  return Object.fromEntries(seats.map((seat) => [seat, nameIn(match.seats, seat)]));
}
