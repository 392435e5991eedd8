// The page of a live match: it follows the events, and hands each turn that is ours to the picker.

import { canAnalyze } from "../api/bots.js";
import { ApiError, call, isRefusal, randomText } from "../api/client.js";
import { follow } from "../api/feed.js";
import { finishErrands } from "../api/seats.js";
import {
  accessTo,
  changeWallet,
  seatsHere,
  seatsLost,
  waitsForUs,
  walletOf,
} from "../api/wallet.js";
import { animateDeal } from "../table/animate.js";
import { showResult } from "../table/result.js";
import { Table } from "../table/table.js";
import { describeError, describeTerms } from "../text/describe.js";
import { t } from "../text/language.js";
import { button, notify } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { Clocks } from "./clocks.js";
import { listenForKeys } from "./keys.js";
import {
  letBotPlayOn,
  mayTakeBack,
  resign,
  seatsElsewhere,
  seatsInPlay,
  takeBack,
} from "./manage.js";
import { Picker } from "./picker.js";
import { rematchOffer } from "./rematch.js";
import { Story } from "./story.js";
import { showWaiting } from "./waiting.js";

/** @param {HTMLElement} main @param {string} matchId @param {URLSearchParams} link @param {AbortSignal} signal */
export async function matchPage(main, matchId, link, signal) {
  const seatedIn = (await finishErrands(signal, matchId)).at(-1);
  // The invitation is spent, or the errand was a rematch: open that match as a player.
  if (seatedIn && location.hash !== `#/match/${seatedIn}`)
    return location.replace(`#/match/${seatedIn}`);
  const access = accessTo(matchId, link.get("invitation") ?? "");

  const replay = await read("Replay");
  let { match } = replay;
  /** @type {Azul.ListBotsResponse} */
  let offer = { bots: [], maxAnalysisSeconds: 0 };

  const table = new Table(match, seatsHere(match));
  const story = new Story(table, replay);
  const clocks = new Clocks(table, signal);
  const picker = new Picker(table, { preview, submit });
  const buttons = {
    skip: button(t.skip, () => table.motion.skip(), { icon: "skip", look: "skip" }),
    hint: button(t.hint, hint, { icon: "hint" }),
    takeBack: button(t.takeBack, undo, { icon: "undo", look: "quiet" }),
    botPlaysOn: button(t.letBotPlayOn, () => letBotPlayOn(match, offer.bots, signal), {
      icon: "seats",
      look: "quiet",
    }),
    resign: button(t.resign, () => resign(match, signal), { icon: "flag", look: "quiet" }),
  };
  table.actions.append(...Object.values(buttons));
  table.motion.speed = match.clock ? 2.5 : 1;
  listenForKeys(table, picker, buttons.hint, signal);
  main.replaceChildren(table.element);

  // The game needn't wait for this: listing the bots can take the server a moment.
  call("BotService/ListBots", {}, signal).then((reply) => ((offer = reply), showButtons()));
  const started = replay.frames.some(({ event }) => event.started);
  if (link.has("seat") && started && !table.mine.length && !seatsLost(match).length)
    notify(t.invitationSpent, 10_000);
  clocks.set(match);
  settle();
  if (match.status === "MATCH_STATUS_RUNNING" && match.turn === 0) {
    await animateDeal(table, match.state);
    settle();
  }
  for await (const frames of follow(access, () => story.told, signal)) {
    if (frames?.length === 0 && !clocks.stale) continue;
    const sofar = frames ? undefined : await read("Replay");
    ({ match } = sofar ?? (await read("GetMatch")));
    clocks.set(match);
    if (!frames?.length && match.lastEvent === story.told) continue;
    picker.stop();
    buttons.hint.disabled = true;
    showButtons();
    table.showSeats(match.seats, seatsHere(match));
    const hurried = Boolean(match.clock) && !match.result && seatsInPlay(match).length > 0;
    // The next poll may fail as this one did, so the player must not wait for it.
    if (sofar) story.skipTo(sofar);
    else await story.tell(frames ?? [], hurried);
    // If the match is further on than the story, the next frames are already waiting.
    if (match.lastEvent === story.told && !signal.aborted) settle();
  }

  /** @template {"GetMatch" | "Replay"} Method @param {Method} method */
  async function read(method) {
    try {
      return await call(`MatchService/${method}`, access, signal);
    } catch (error) {
      const hadSeat = Object.values(walletOf(matchId).tokens).includes(access.token);
      if (!isRefusal(error, "WRONG_TOKEN") || !access.token) throw error;
      throw new ApiError(hadSeat ? "SEAT_GIVEN_AWAY" : "INVITATION_VOID", "");
    }
  }

  function showButtons() {
    const running = match.status === "MATCH_STATUS_RUNNING";
    const playing = running && seatsInPlay(match).length > 0;
    buttons.hint.hidden = !playing || !canAnalyze(offer);
    buttons.takeBack.hidden = !running || !mayTakeBack(match);
    buttons.takeBack.disabled = match.moves === 0;
    buttons.botPlaysOn.hidden = !running || !offer.bots.length || !seatsElsewhere(match).length;
    buttons.resign.hidden = !playing;
  }

  /** Shows the match as it stands, and what it waits for. */
  function settle() {
    const { status, result, state, seats, legalMoves } = match;
    const ours = waitsForUs(match);
    showButtons();
    buttons.hint.disabled = !ours;
    table.showSeats(seats, seatsHere(match));
    table.terms.textContent = describeTerms(match);
    redraw(
      table.notices,
      seatsLost(match).map((seat) => h("p", {}, t.seatLost(seat + 1, Boolean(seats[seat].bot)))),
    );
    document.title = `${ours ? `${t.yourTurn} · ` : ""}Azul Arena`;
    if (result) return showEnd(result);
    if (status === "MATCH_STATUS_WAITING" || !seats[state.toMove].name) {
      // The reply that brings a new seat's token can come after the event that tells of it.
      const onSeated = () => match.lastEvent === story.told && settle();
      return showWaiting(table, match, link, onSeated, signal);
    }
    table.overlay.replaceChildren();
    table.spotlight(state.toMove);
    table.say(match.paused ? t.paused : story.turnOf(state.toMove), match.paused ? "" : story.news);
    if (ours || !seatsInPlay(match).length) table.enlarge(state.toMove);
    if (ours) picker.start(legalMoves, story.turnOf(state.toMove), story.news);
  }

  /** @param {Azul.Result} result */
  function showEnd(result) {
    const rematch = rematchOffer(match, signal);
    const actions = [
      h("a", { class: "button", href: `#/replay/${matchId}`, "data-focus": "replay" }, t.replay),
      h("a", { class: "button", href: "#/", "data-focus": "new" }, t.newMatch),
    ];
    const asked =
      match.rematchId && rematch.length ? [h("p", { role: "status" }, t.rematchAsked)] : [];
    showResult(table, result, ...asked, h("div", { class: "row" }, rematch, actions));
    table.motion.reveal(table.overlay);
    // The tile or the button that had the focus is gone.
    const focused = document.activeElement;
    if (focused === document.body || table.actions.contains(focused))
      table.overlay.querySelector("h2")?.focus({ preventScroll: true });
  }

  /** @param {Azul.Move} move @param {AbortSignal} unwanted */
  function preview(move, unwanted) {
    return call(
      "MatchService/PreviewMove",
      { ...access, move },
      AbortSignal.any([signal, unwanted]),
    );
  }

  /** @param {Azul.Move} move */
  async function submit(move) {
    const { turn, state } = match;
    const token = walletOf(matchId).tokens[state.toMove];
    buttons.hint.disabled = true;
    try {
      const request = { matchId, token, turn, move, requestId: randomText() };
      await call("MatchService/SubmitMove", request, signal);
    } catch (error) {
      if (signal.aborted) return;
      const givenAway = isRefusal(error, "WRONG_TOKEN");
      if (givenAway) changeWallet(matchId, (wallet) => delete wallet.tokens[state.toMove]);
      notify(givenAway ? t.reasons.SEAT_GIVEN_AWAY : describeError(error));
      if (match.turn === turn && match.lastEvent === story.told) settle();
    }
  }

  function undo() {
    return takeBack(matchId, signal);
  }

  async function hint() {
    const { turn, state } = match;
    const request = { position: state.position, count: 1 };
    const { candidates } = await call("BotService/Analyze", request, signal);
    if (match.turn === turn) picker.suggest(candidates[0]);
  }
}
