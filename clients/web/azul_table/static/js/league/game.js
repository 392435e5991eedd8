// One game in the viewer, with the facts that an appeal needs, and what the reader's bot printed.

import { randomText } from "../api/client.js";
import { showReplay } from "../replay/view.js";
import { clauses, isolate } from "../text/describe.js";
import { ask, field } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { isStaff, signInAddress } from "./account.js";
import { callLeague, keepFresh } from "./calls.js";
import { action, card, describeTerms, entrantLink, failureOf, moment, textInput } from "./parts.js";
import { w } from "./text/words.js";
import { recallInTab, rememberInTab } from "./token.js";

/** @param {HTMLElement} main @param {Azul.GetLeagueResponse} league @param {string} matchId
 * @param {AbortSignal} signal */
export async function gamePage(main, league, matchId, signal) {
  const { game, replay, record } = await callLeague("GetGame", { matchId }, signal);
  const involved = isStaff(league) || game.seats.some((seat) => seat.name === league.entrant);
  const logs = involved ? (await callLeague("GetGameLog", { matchId }, signal)).logs : [];
  const thoughts = logs.flatMap(({ seat, moves }) =>
    moves.map((move) => ({ ...move, seat, value: move.value ?? null })),
  );
  const facts = h("section", { class: "card evidence", "aria-label": w.aboutGame });
  /** @type {import("./calls.js").Desk} */
  const desk = { refresh: () => refresh(), signal };
  const refresh = await keepFresh(
    () => callLeague("GetGame", { matchId, recordOnly: true }, signal),
    (reply) => redraw(facts, evidence(league, reply, desk)),
    signal,
  );
  const review = involved && league.analyzedMovesADay > 0 ? reviewer(matchId) : undefined;
  showReplay(main, { replay, record, thoughts, review }, signal);

  const failures = logs.flatMap(({ seat, forfeit, warnings }) => [
    forfeit && card(w.whyForfeit(game.seats[seat].name), [], failureOf(forfeit)),
    warnings.length > 0 && card(w.whyWarned(game.seats[seat].name), [], warnings.map(failureOf)),
  ]);
  main.prepend(h("div", { class: "league above-game" }, facts, failures));
}

/** Each verdict counts against a daily quota, so a reload takes those that this tab has had.
 * @param {string} matchId */
function reviewer(matchId) {
  /** @type {Record<string, Azul.Review | undefined>} */
  const known = recallInTab(`reviews.${matchId}`) ?? {};
  /** @param {string} position @param {Azul.Move} move @param {AbortSignal} signal */
  return async (position, move, signal) => {
    const key = `${position} ${JSON.stringify(move)}`;
    known[key] ??= (await callLeague("ReviewGameMove", { matchId, position, move }, signal)).review;
    rememberInTab(`reviews.${matchId}`, known);
    return /** @type {Azul.Review} */ (known[key]);
  };
}

/** @param {Azul.GetLeagueResponse} league @param {Azul.GetGameResponse} reply
 * @param {import("./calls.js").Desk} desk */
function evidence(league, { game, terms, reruns, rerunsWaiting }, { refresh, signal }) {
  const { matchId, kind, time, seats, voidedFor, voidTime } = game;
  const rerun = () =>
    callLeague("RerunGame", { matchId, requestId: randomText() }, signal).then(refresh);
  async function strike() {
    const reason = textInput(500);
    const about = h("p", {}, w.aboutVoid[kind] ?? w.aboutVoid.other);
    if (!(await ask(w.voidGame, w.voidGame, about, field(w.voidReason, reason)))) return;
    await callLeague("VoidGame", { matchId, reason: reason.value }, signal).then(refresh);
  }
  const players = seats.map(({ name, version }) =>
    h("span", { class: "who" }, entrantLink(name), h("small", {}, w.shortVersion(version))),
  );
  const again = reruns.map((other) => {
    const results = other.seats.map((s) => `${isolate(s.name)}: ${w.results[s.result]} ${s.score}`);
    const text = clauses(w.ranAgain(moment(other.time)), ...results);
    return h("a", { href: `#/game/${other.matchId}`, "data-focus": other.matchId }, text);
  });
  return [
    h(
      "div",
      { class: "row" },
      players,
      h("small", { class: "muted" }, clauses(w.kinds[kind], moment(time), describeTerms(terms))),
      h(
        "div",
        { class: "row verbs" },
        isStaff(league) && action(w.runAgain, matchId, rerun),
        league.organizer && !voidTime && action(w.voidGame, matchId, strike),
        !isStaff(league) && !league.entrant && h("a", { href: signInAddress() }, w.signIn),
      ),
    ),
    voidTime && h("p", { class: "verdict bad" }, w.voided(moment(voidTime), voidedFor)),
    ...again,
    rerunsWaiting > 0 && h("small", { class: "muted" }, w.rerunWaits),
  ];
}
