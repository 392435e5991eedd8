// One game in the viewer, with what the reader's own bot printed and noted.

import { showReplay } from "../replay/view.js";
import { h } from "../ui/dom.js";
import { callLeague } from "./calls.js";
import { card, failureOf } from "./parts.js";
import { w } from "./text/words.js";

/** @param {HTMLElement} main @param {Azul.GetLeagueResponse} league @param {string} matchId
 * @param {AbortSignal} signal */
export async function gamePage(main, league, matchId, signal) {
  const { game, replay, record } = await callLeague("GetGame", { matchId }, signal);
  const hasLog = league.organizer || game.seats.some((seat) => seat.name === league.entrant);
  const logs = hasLog ? (await callLeague("GetGameLog", { matchId }, signal)).logs : [];
  const thoughts = logs.flatMap(({ seat, moves }) =>
    moves.map((move) => ({ ...move, seat, value: move.value ?? null })),
  );
  showReplay(main, { replay, record, thoughts }, signal);

  const forfeits = logs.flatMap(({ seat, forfeit }) =>
    forfeit ? [card(w.whyForfeit(game.seats[seat].name), [], failureOf(forfeit))] : [],
  );
  if (forfeits.length) main.prepend(h("div", { class: "league forfeits" }, forfeits));
}
