// The page of a live match: it follows the events, and hands each turn that is ours to the picker.

import { canAnalyze } from "../api/bots.js";
import { ApiError, call, isRefusal, randomText } from "../api/client.js";
import { follow, stayConnected } from "../api/feed.js";
import { finishErrands } from "../api/seats.js";
import {
  accessTo,
  changeWallet,
  isHost,
  seatsHere,
  seatsLost,
  waitsForUs,
  walletOf,
} from "../api/wallet.js";
import { animateDeal } from "../table/animate.js";
import { Table } from "../table/table.js";
import { describeError, describeTerms } from "../text/describe.js";
import { t } from "../text/language.js";
import { button, notify } from "../ui/controls.js";
import { h, update } from "../ui/dom.js";
import { Clocks } from "./clocks.js";
import { Ending } from "./ending.js";
import { listenForKeys } from "./keys.js";
import {
  isAlone,
  letBotPlayOn,
  mayTakeBack,
  peopleElsewhere,
  resign,
  seatsInPlay,
  takeBack,
} from "./manage.js";
import { chooseOffer, drawOffers, lapsedOffers, mayOffer } from "./offers.js";
import { Picker } from "./picker.js";
import { Story } from "./story.js";
import { showWaiting } from "./waiting.js";

/** @param {HTMLElement} main @param {string} matchId @param {URLSearchParams} link @param {AbortSignal} signal */
export async function matchPage(main, matchId, link, signal) {
  const seatedIn = (await finishErrands(signal, matchId)).at(-1);
  // The invitation is spent, or the errand was a rematch: open that match as a player.
  if (seatedIn && location.hash !== `#/match/${seatedIn}`)
    return location.replace(`#/match/${seatedIn}`);
  const access = accessTo(matchId, link.get("invitation") ?? undefined);

  const replay = await read("Replay");
  let { match } = await read("GetMatch");
  /** @type {Azul.ListBotsResponse} */
  let hosted = { bots: [], maxAnalysisSeconds: 0 };
  /** The tokens whose seats this page shows as connected, besides the one that follows the match. */
  const attended = new Set();

  const table = new Table(match, seatsHere(match));
  const story = new Story(table, replay);
  const clocks = new Clocks(table, signal);
  const picker = new Picker(table, { preview, submit });
  const ending = new Ending(table, signal);
  /** @param {string} label @param {"undo" | "offer" | "seats" | "flag"} icon @param {() => unknown} work */
  const action = (label, icon, work) => button(label, work, { icon, look: "quiet" });
  const buttons = {
    skip: button(t.skip, () => table.motion.skip(), { icon: "skip", look: "skip" }),
    hint: button(t.hint, hint, { icon: "hint" }),
    takeBack: action(t.takeBack, "undo", () => takeBack(matchId, signal)),
    offer: action(t.offer, "offer", () => chooseOffer(match, story.moves, signal)),
    botPlaysOn: action(t.letBotPlayOn, "seats", () => letBotPlayOn(match, hosted.bots, signal)),
    resign: action(t.resign, "flag", () => resign(match, signal)),
  };
  table.actions.append(...Object.values(buttons));
  table.motion.speed = match.clock ? 2.5 : 1;
  listenForKeys(table, picker, buttons.hint, signal);
  main.replaceChildren(table.element);

  // The game needn't wait for this: listing the bots can take the server a moment.
  if (isHost(match) || isAlone(match))
    call("BotService/ListBots", {}, signal).then((reply) => ((hosted = reply), showButtons()));
  const started = replay.frames.some(({ event }) => event.started);
  if (link.has("seat") && started && !table.mine.length && !seatsLost(match).length)
    notify(t.invitationSpent, 10_000);
  clocks.set(match);
  showCompany();
  catchUp();
  if (match.status === "MATCH_STATUS_RUNNING" && match.turn === 0) {
    await animateDeal(table, match.state);
    catchUp();
  }
  if (match.result && !(await ending.refresh(match)) && !isBehind()) return;
  const follower = {
    access: () => ({ matchId, token: tokensHere()[0] ?? access.token }),
    lastSeen: () => story.told,
    isBehind,
  };
  for await (const frames of follow(follower, signal)) {
    const before = match;
    // After an outage the events that were missed are passed over, so that the player needn't wait.
    const missed = frames ? undefined : await read("Replay");
    ({ match } = await read("GetMatch"));
    clocks.set(match);
    showCompany();
    if (frames && !isBehind(frames))
      for (const { kind } of lapsedOffers(before, match, frames))
        notify(t.offerLapsed(t.offers[kind]));
    if (missed && missed.match.lastEvent !== story.told) await show(() => story.skipTo(missed));
    else if (frames?.length) await hear(frames);
    if (match.result && !isBehind() && !(await ending.refresh(match))) return;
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

  /** Whether the match is further on than the story, so that more frames are on their way.
   * @param {Azul.Frame[]} [frames] Those that are about to be told. */
  function isBehind(frames) {
    return match.lastEvent > (frames?.at(-1)?.event.number ?? story.told);
  }

  function tokensHere() {
    return seatsHere(match).map((seat) => walletOf(matchId).tokens[seat]);
  }

  /** @param {Azul.Frame[]} frames */
  async function hear(frames) {
    const hurried = Boolean(match.clock) && !match.result && seatsInPlay(match).length > 0;
    const tell = () => story.tell(frames, hurried);
    // An offer leaves a player's tiles in hand.
    const aside = frames.every(({ event }) => event.offered || event.timeAdded);
    await (aside && picker.active ? tell() : show(tell));
  }

  /** Takes the table from the player for as long as something is shown. @param {() => unknown} events */
  async function show(events) {
    picker.stop();
    buttons.hint.disabled = true;
    showButtons();
    table.showSeats(match.seats, seatsHere(match));
    await events();
    catchUp();
  }

  function catchUp() {
    if (!isBehind() && !signal.aborted) settle();
  }

  /** Who is connected and what is offered. Either can change with no event. */
  function showCompany() {
    const here = seatsHere(match);
    match.seats.forEach(({ name, bot, connected }, seat) => {
      const elsewhere = Boolean(name) && !bot && !here.includes(seat);
      table.boards[seat].showPresence(elsewhere ? connected : undefined);
    });
    const lost = seatsLost(match).map((seat) =>
      h("p", {}, t.seatLost(seat + 1, Boolean(match.seats[seat].bot))),
    );
    update(table.notices, [...lost, ...drawOffers(match, signal)]);
    if (isAlone(match)) return;
    for (const token of tokensHere().slice(1)) {
      if (!attended.has(token)) stayConnected(matchId, token, match.lastEvent, signal);
      attended.add(token);
    }
  }

  function showButtons() {
    const running = match.status === "MATCH_STATUS_RUNNING";
    const playing = running && seatsInPlay(match).length > 0;
    // Against people elsewhere a hint is fair only if the match's creator has allowed it.
    const hints = match.policy?.hints || (isAlone(match) && canAnalyze(hosted));
    const mayReplace = isHost(match) && hosted.bots.length > 0 && peopleElsewhere(match).length > 0;
    buttons.hint.hidden = !playing || !hints;
    buttons.takeBack.hidden = !running || !mayTakeBack(match);
    buttons.takeBack.disabled = match.moves === 0;
    buttons.offer.hidden = !running || !mayOffer(match);
    buttons.botPlaysOn.hidden = !running || !mayReplace;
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
    document.title = `${ours ? `${t.yourTurn} · ` : ""}Azul Arena`;
    if (result) return ending.show(match, result);
    // The reply that brings a new seat's token can come after the event that tells of it.
    if (status === "MATCH_STATUS_WAITING" || !seats[state.toMove].name)
      return showWaiting(table, match, link, catchUp, signal);
    table.overlay.replaceChildren();
    table.spotlight(state.toMove);
    table.say(match.paused ? t.paused : story.turnOf(state.toMove), match.paused ? "" : story.news);
    if (ours || !seatsInPlay(match).length) table.enlarge(state.toMove);
    if (ours) picker.start(legalMoves, story.turnOf(state.toMove), story.news);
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
      if (match.turn === turn) catchUp();
    }
  }

  async function hint() {
    const { turn, state } = match;
    const token = walletOf(matchId).tokens[state.toMove];
    const about = match.policy?.hints ? { matchId, token } : { position: state.position };
    const { candidates } = await call("BotService/Analyze", { ...about, count: 1 }, signal);
    if (match.turn === turn) picker.suggest(candidates[0]);
  }
}
