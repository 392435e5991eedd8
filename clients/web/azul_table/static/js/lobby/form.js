// The form for a new match.

import { canAnalyze } from "../api/bots.js";
import { ApiError } from "../api/client.js";
import { dropUnansweredStarts, finishErrands, isStartUnanswered } from "../api/seats.js";
import { describeError, describeRulesOf } from "../text/describe.js";
import { t } from "../text/language.js";
import { button, checkbox, field, segments, select } from "../ui/controls.js";
import { h, times } from "../ui/dom.js";
import { moreOptions, variantOptions } from "./options.js";
import { carryOut, loadPlan, planToPlayOn, savePlan } from "./plan.js";
import { seatRow } from "./seat.js";

const SLOW_MILLISECONDS = 2000;

/**
 * @param {Azul.ListBotsResponse} offer @param {AbortSignal} signal
 * @param {{state: Azul.GameState, seat: number}} [playOn] A game to play on from, which settles the
 * rules, and the seat that the person takes in it.
 */
export function newMatchForm(offer, signal, playOn) {
  const { bots } = offer;
  const from = playOn?.state;
  const plan = playOn ? planToPlayOn(bots, playOn.state, playOn.seat) : loadPlan(bots);
  const { rules } = plan;
  const seats = h("div", { class: "seat-plans" });
  const first = h("div");
  const start = h("button", { class: "button primary" }, t.start);
  const progress = h("div", { class: "row progress", role: "status" });

  function drawSeats() {
    seats.replaceChildren(
      ...times(plan.players, (index) => seatRow(plan.seats[index], index, bots)),
    );
    if (Number(plan.first) >= plan.players) plan.first = "0";
    const starters = { ...times(plan.players, (seat) => t.seat(seat + 1)), draw: t.drawLots };
    first.replaceChildren(
      field(
        t.whoStarts,
        select(starters, plan.first, (value) => (plan.first = value)),
      ),
    );
  }

  /** Opens the match once it is made. Until then, says if that is slow and lets it be called off.
   * @param {(signal: AbortSignal) => Promise<string | undefined>} make */
  async function awaitMatch(make) {
    const attempt = new AbortController();
    const cancel = button(t.cancel, () => (attempt.abort(), dropUnansweredStarts()));
    const timer = setTimeout(
      () => progress.append(h("p", {}, t.slowStart), cancel),
      SLOW_MILLISECONDS,
    );
    progress.replaceChildren();
    start.disabled = true;
    try {
      const matchId = await make(AbortSignal.any([signal, attempt.signal]));
      progress.replaceChildren();
      if (matchId) location.hash = `#/match/${matchId}`;
    } catch (error) {
      progress.replaceChildren();
      if (!(error instanceof ApiError)) throw error;
      progress.append(h("p", { class: "problem" }, describeError(error)));
    } finally {
      clearTimeout(timer);
      start.disabled = false;
      if (document.activeElement === document.body) start.focus({ preventScroll: true });
    }
  }

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    return awaitMatch((signal) => carryOut(plan, offer, from?.position, signal));
  }

  const counts = segments(t.players, { 2: 2, 3: 3, 4: 4 }, String(plan.players), (count) => {
    plan.players = Number(count);
    drawSeats();
  });
  const presets = select(t.presets, rules.preset, (value) => (rules.preset = value));
  const clocks = select(t.clocks, plan.clock, (value) => (plan.clock = value));
  const manners = [
    checkbox(t.privateMatch, plan.private, (on) => (plan.private = on)),
    canAnalyze(offer) && checkbox(t.allowHints, plan.hints, (on) => (plan.hints = on)),
  ];
  const save = () => from || savePlan(plan);
  drawSeats();
  if (isStartUnanswered()) awaitMatch(async (signal) => (await finishErrands(signal)).at(-1));
  else finishErrands(signal);

  const parts = from
    ? [
        h("h1", {}, t.playOnFromHere),
        h("p", {}, t.playOnNote(from.round, from.toMove + 1, describeRulesOf(from))),
        seats,
        field(t.clock, clocks),
        ...manners,
      ]
    : [
        h(
          "div",
          { class: "card-head" },
          h("h2", {}, t.newMatch),
          h("div", { class: "row" }, h("small", { class: "muted" }, t.players), counts),
        ),
        seats,
        h("div", { class: "fields" }, field(t.rules, presets), field(t.clock, clocks), first),
        variantOptions(plan),
        moreOptions(plan, manners),
      ];
  const attributes = { class: "new-match card", onsubmit, oninput: save, onchange: save };
  return h("form", attributes, parts, start, progress);
}
