// The page of a live match: it follows the events, and hands each turn that is ours to the picker.

import { call, randomText } from "../api/client.js";
import { follow } from "../api/feed.js";
import { accessTo, seatsHere, walletOf } from "../api/seats.js";
import { animate, animateDeal } from "../table/animate.js";
import { showResult } from "../table/result.js";
import { Table } from "../table/table.js";
import { describeError, describeMove } from "../text/describe.js";
import { t } from "../text/language.js";
import { ask, button, notify } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { Clocks } from "./clocks.js";
import { listenForKeys } from "./keys.js";
import { Picker } from "./picker.js";
import { showWaiting } from "./waiting.js";

/** @param {HTMLElement} main @param {string} matchId @param {URLSearchParams} link @param {AbortSignal} signal */
export async function matchPage(main, matchId, link, signal) {
  const access = accessTo(matchId, link.get("invitation") ?? "");
  const read = async () => (await call("MatchService/GetMatch", access, signal)).match;

  let match = await read();
  let shown = match.lastEvent;
  let news = "";
  let hints = false;

  const table = new Table(match, seatsHere(matchId));
  const clocks = new Clocks(table, signal);
  const picker = new Picker(table, { preview, submit });
  const hintButton = button(t.hint, hint, { icon: "hint" });
  const resignButton = button(t.resign, resign, { icon: "flag", look: "quiet" });
  const skipButton = button(t.skip, () => table.motion.skip(), { icon: "skip", look: "skip" });
  table.actions.append(skipButton, hintButton, resignButton);
  // The server's clock doesn't wait for a story to be told.
  table.motion.speed = match.clock ? 2.5 : 1;
  listenForKeys(table, picker, hintButton, signal);
  main.replaceChildren(table.element);

  // The game needn't wait for this: listing the bots can take the server a moment.
  call("BotService/ListBots", {}, signal).then(({ bots, maxAnalysisSeconds }) => {
    hints = maxAnalysisSeconds > 0 && bots.some((bot) => bot.analyzes);
    hintButton.hidden = !hints || resignButton.hidden;
  });
  clocks.set(match);
  settle();
  if (match.status === "MATCH_STATUS_RUNNING" && match.turn === 0) {
    await animateDeal(table, match.state);
    settle();
  }
  for await (const frames of follow(access, shown, signal)) {
    match = await read();
    clocks.set(match);
    if (!frames.length) continue;
    picker.stop();
    hintButton.disabled = true;
    if (match.result) resignButton.hidden = true;
    table.showSeats(match.seats);
    for (const frame of frames) await tell(frame);
    table.motion.resume();
    // If the match is further on than the story, the next frames are already waiting.
    if (match.lastEvent === shown && !signal.aborted) settle();
  }

  /** @param {Azul.Frame} frame */
  async function tell(frame) {
    const { number, dealt, moved, forfeited } = frame.event;
    if (dealt || moved) table.overlay.replaceChildren();
    if (moved) {
      table.say(turnOf(moved.seat), news);
      // A bot answers at once, and a person needs a moment to see whose move this is.
      if (!table.mine.includes(moved.seat))
        (table.spotlight(moved.seat), await table.motion.wait(350));
      news = describeMove(table.nameOf(moved.seat), moved);
    }
    if (dealt) news = "";
    if (forfeited) news = t.forfeits(table.nameOf(forfeited.seat), forfeited.reason);
    await animate(table, frame);
    shown = number;
  }

  /** Shows the match as it stands, and what it waits for. */
  function settle() {
    const { status, result, state, legalMoves } = match;
    const playing = status === "MATCH_STATUS_RUNNING" ? seatsInPlay() : [];
    const ours = playing.includes(state.toMove);
    hintButton.hidden = !playing.length || !hints;
    hintButton.disabled = !ours;
    resignButton.hidden = !playing.length;
    document.title = `${ours ? `${t.yourTurn} · ` : ""}Azul Arena`;
    if (result) {
      const replay = h("a", { class: "button", href: `#/replay/${matchId}` }, t.replay);
      showResult(
        table,
        result,
        h("a", { class: "button primary", href: "#/" }, t.newMatch),
        replay,
      );
      table.motion.reveal(table.overlay);
    } else if (status === "MATCH_STATUS_WAITING") {
      showWaiting(table, match, link, signal);
    } else {
      table.overlay.replaceChildren();
      table.spotlight(state.toMove);
      table.say(turnOf(state.toMove), news);
      if (ours || !playing.length) table.enlarge(state.toMove);
      if (ours) picker.start(legalMoves, turnOf(state.toMove), news);
    }
  }

  function seatsInPlay() {
    return table.mine.filter((seat) => !match.seats[seat].forfeited);
  }

  /** @param {number} seat */
  function turnOf(seat) {
    return table.isOnlyMine(seat) ? t.yourTurn : t.turnOf(table.nameOf(seat));
  }

  /** @param {Azul.Move} move @param {AbortSignal} unwanted */
  async function preview(move, unwanted) {
    const either = AbortSignal.any([signal, unwanted]);
    return (await call("MatchService/PreviewMove", { ...access, move }, either)).effect;
  }

  /** @param {Azul.Move} move */
  async function submit(move) {
    const { turn, state } = match;
    const request = {
      matchId,
      token: walletOf(matchId).tokens[state.toMove],
      turn,
      move,
      requestId: randomText(),
    };
    hintButton.disabled = true;
    try {
      await call("MatchService/SubmitMove", request, signal);
    } catch (error) {
      if (signal.aborted) return;
      notify(describeError(error));
      if (match.turn === turn && match.lastEvent === shown) settle();
    }
  }

  async function hint() {
    const { turn, state } = match;
    if (hintButton.ariaBusy) return;
    hintButton.ariaBusy = "true";
    try {
      const request = { position: state.position, count: 1 };
      const { candidates } = await call("BotService/Analyze", request, signal);
      if (match.turn === turn) picker.suggest(candidates[0].move);
    } finally {
      hintButton.ariaBusy = null;
    }
  }

  async function resign() {
    const seats = seatsInPlay();
    const seat = seats.includes(match.state.toMove) ? match.state.toMove : seats[0];
    if (await ask(t.resignQuestion, t.resign, h("p", {}, t.resignNote(table.nameOf(seat))))) {
      await call("MatchService/Resign", { matchId, token: walletOf(matchId).tokens[seat] }, signal);
    }
  }
}
