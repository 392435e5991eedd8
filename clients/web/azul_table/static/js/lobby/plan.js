// What the lobby's form holds, and how that becomes a match.

import { createMatch, joinMatch } from "../api/seats.js";
import { t } from "../text/language.js";
import { recall, remember } from "../ui/storage.js";

/**
 * @typedef {object} SeatPlan
 * @property {string} kind `here`, `friend`, or `bot:` and a bot's name.
 * @property {string} name @property {number} level
 *
 * @typedef {object} Plan
 * @property {number} players @property {SeatPlan[]} seats Always four, so none is forgotten.
 * @property {Record<string, string>} rules As in the API; an empty option is left to the preset.
 * @property {string} clock A key of `CLOCKS`. @property {string} first A seat, or `draw`.
 * @property {boolean} private
 */

/** @type {Record<string, Partial<Azul.Clock> | undefined>} */
const CLOCKS = {
  move: { moveSeconds: 30, onTimeout: "TIMEOUT_POLICY_FALLBACK" },
  blitz: { reserveSeconds: 300, incrementSeconds: 5 },
  rapid: { reserveSeconds: 900, incrementSeconds: 10 },
};

/** @param {Azul.BotInfo[]} bots @param {SeatPlan} seat */
export function botIn(bots, seat) {
  return bots.find((bot) => seat.kind === `bot:${bot.name}`);
}

/** @param {Azul.BotInfo} bot */
export function hasLevels(bot) {
  return bot.options.some((option) => option.name === "level");
}

/** The last plan that was made here, or a first one. @param {Azul.BotInfo[]} bots @returns {Plan} */
export function loadPlan(bots) {
  const opponent = bots.find(hasLevels) ?? bots[0];
  const kind = opponent ? `bot:${opponent.name}` : "friend";
  const seats = ["here", kind, kind, kind].map((kind) => ({ kind, name: "", level: 3 }));
  const rules = { preset: "PRESET_OFFICIAL" };
  const plan = recall("plan", {
    players: 2,
    seats,
    rules,
    clock: "none",
    first: "0",
    private: false,
  });
  for (const seat of plan.seats)
    if (seat.kind.startsWith("bot:") && !botIn(bots, seat)) seat.kind = kind;
  return plan;
}

/** @param {Plan} plan */
export function savePlan(plan) {
  remember("plan", plan);
}

/** Creates the match, seats the people who are here, and returns its id.
 * @param {Plan} plan @param {Azul.BotInfo[]} bots @param {AbortSignal} signal */
export async function carryOut(plan, bots, signal) {
  const seats = plan.seats.slice(0, plan.players);
  const settings = {
    seats: seats.map((seat) => hostedBot(botIn(bots, seat), seat.level)),
    rules: Object.fromEntries(Object.entries(plan.rules).filter(([, value]) => value)),
    clock: CLOCKS[plan.clock],
    private: plan.private,
    ...(plan.first === "draw" ? { drawFirstPlayer: true } : { firstPlayer: Number(plan.first) }),
  };
  const { matchId, invitations } = await createMatch(settings, signal);
  for (const [seat, { kind, name }] of seats.entries()) {
    const wish = { matchId, seat, name: name || t.player(seat + 1), invitation: invitations[seat] };
    if (kind === "here") await joinMatch(wish, signal);
  }
  return matchId;
}

/** @param {Azul.BotInfo | undefined} bot @param {number} level */
function hostedBot(bot, level) {
  if (!bot) return {};
  const name = bot.name[0].toUpperCase() + bot.name.slice(1);
  return hasLevels(bot)
    ? { bot: `${bot.name}:level=${level}`, name: `${name} ${level}` }
    : { bot: bot.name, name };
}
