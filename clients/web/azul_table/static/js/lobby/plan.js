// What the lobby's form holds, and how that becomes a match.

import { canAnalyze, hasLevels, hostedBot } from "../api/bots.js";
import { startMatch } from "../api/seats.js";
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
 * @property {boolean} private @property {boolean} hints
 * @property {string} floorCosts @property {string} bonuses As typed; empty for those of the wall.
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

/** The last plan that was made here, or a first one. @param {Azul.BotInfo[]} bots @returns {Plan} */
export function loadPlan(bots) {
  const opponent = bots.find(hasLevels) ?? bots[0];
  const kind = opponent ? `bot:${opponent.name}` : "friend";
  const seats = ["here", kind, kind, kind].map((kind) => ({ kind, name: "", level: 3 }));
  const rules = { preset: "PRESET_OFFICIAL" };
  const usual = {
    clock: "none",
    first: "0",
    private: false,
    hints: true,
    floorCosts: "",
    bonuses: "",
  };
  const plan = { players: 2, seats, rules, ...usual, ...recall("plan", {}) };
  for (const seat of plan.seats)
    if (seat.kind.startsWith("bot:") && !botIn(bots, seat)) seat.kind = kind;
  return plan;
}

/** The person takes one seat of a game, and the last opponent chosen here takes the others.
 * @param {Azul.BotInfo[]} bots @param {Azul.GameState} state @param {number} seat @returns {Plan} */
export function planToPlayOn(bots, state, seat) {
  const plan = loadPlan(bots);
  const person = plan.seats.find(({ kind }) => kind === "here") ?? plan.seats[0];
  const opponent = plan.seats.find(({ kind }) => kind !== "here") ?? plan.seats[1];
  const seats = plan.seats.map((_, other) =>
    other === seat ? { ...person, kind: "here" } : { ...opponent },
  );
  return { ...plan, players: state.boards.length, seats };
}

/** @param {Plan} plan */
export function savePlan(plan) {
  remember("plan", plan);
}

/**
 * Creates the match, seats the people who are here, and returns its id.
 * @param {Plan} plan @param {Azul.ListBotsResponse} offer
 * @param {string | undefined} position One to start from. It has its own rules and player to move.
 * @param {AbortSignal} signal
 */
export function carryOut(plan, offer, position, signal) {
  const seats = plan.seats.slice(0, plan.players);
  const newGame = {
    rules: rulesOf(plan),
    ...(plan.first === "draw" ? { drawFirstPlayer: true } : { firstPlayer: Number(plan.first) }),
  };
  const settings = {
    seats: seats.map((seat) => {
      const bot = botIn(offer.bots, seat);
      return bot ? hostedBot(bot, seat.level) : {};
    }),
    clock: CLOCKS[plan.clock],
    private: plan.private,
    policy: { hints: plan.hints && canAnalyze(offer) },
    ...(position ? { position } : newGame),
  };
  const people = seats.flatMap(({ kind, name }, seat) =>
    kind === "here" ? [{ seat, name: name || t.player(seat + 1) }] : [],
  );
  return startMatch(settings, people, signal);
}

/** @param {Plan} plan @returns {Azul.Sparse<Azul.Rules>} */
function rulesOf({ rules, floorCosts, bonuses }) {
  const [row, column, color] = bonuses.match(/\d+/g)?.map(Number) ?? [];
  return {
    ...Object.fromEntries(Object.entries(rules).filter(([, value]) => value)),
    floorCosts: floorCosts.match(/\d/g)?.map(Number),
    bonuses: bonuses ? { row, column, color } : undefined,
  };
}
