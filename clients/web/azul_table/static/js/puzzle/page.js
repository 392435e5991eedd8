// A puzzle: the person looks for a forced win, and the server plays the defense.

import { ApiError, call } from "../api/client.js";
import { listenForKeys } from "../play/keys.js";
import { Picker } from "../play/picker.js";
import { animate } from "../table/animate.js";
import { roundsOf } from "../table/rounds.js";
import { Table } from "../table/table.js";
import { frieze, letterOf } from "../table/tile.js";
import { clauses, describeError, describeMove } from "../text/describe.js";
import { t } from "../text/language.js";
import { keepInAddress, parameters } from "../ui/address.js";
import { button, copyLink, notify } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";

/** Puzzles of the day have their date for a number, and the others lie below any date. */
const FIRST_DATE = 10_000_000;

/** @param {HTMLElement} main @param {string} name Its number; empty for the puzzle of the day.
 * @param {AbortSignal} signal */
export async function puzzlePage(main, name, signal) {
  if (!/^\d{0,9}$/.test(name)) throw new ApiError("NO_PUZZLE", "");
  main.replaceChildren(h("p", { class: "dead-end muted", role: "status" }, t.findingPuzzle));
  const first = await call("RulesService/GetPuzzle", { number: Number(name) }, signal);
  const { number } = first;
  // The page keeps its puzzle past midnight.
  if (!Number(name)) history.replaceState(null, "", `#/puzzle/${number}`);
  const { state: start, layout } = await evaluate(first.position);
  const solver = start.toMove;
  const names = start.boards.map((_, seat) => ({
    name: seat === solver ? t.solver : t.defense,
    forfeited: false,
  }));
  const table = new Table({
    seats: /** @type {Azul.Seat[]} */ (names),
    state: start,
    layout,
  });
  const picker = new Picker(table, { preview, submit });
  const title = number < FIRST_DATE ? t.puzzle(number) : t.puzzleOf(dateOf(number));
  /** @type {Azul.Frame[]} The moves that the table shows. */
  let frames = [];
  let puzzle = first;

  const reveal = button(t.showSolution, showSolution, { icon: "hint" });
  const restart = button(t.startAgain, () => goTo([]), { icon: "undo", look: "quiet" });
  const share = () => copyLink(new URL(`#/puzzle/${number}`, location.href).href);
  table.actions.append(
    button(t.skip, () => table.motion.skip(), { icon: "skip", look: "skip" }),
    reveal,
    restart,
    button(t.briefly.copyMoment, share, { icon: "link", look: "quiet" }),
  );
  table.terms.textContent = clauses(title, t.difficulty(first.difficulty));
  table.enlarge(solver);
  document.title = `${title} · Azul Arena`;
  listenForKeys(table, picker, reveal, signal);
  main.replaceChildren(table.element);
  await goTo(parameters().get("moves")?.split(" ").filter(Boolean) ?? []);

  /** @param {string} position @param {{move?: Azul.Move, notation?: string}} move */
  function evaluate(position, move = {}, until = signal) {
    return call("RulesService/Evaluate", { position, ...move }, until);
  }

  /** The solver's moves so far, in notation. */
  function ownMoves() {
    return frames.flatMap(({ event: { moved } }) => (moved?.seat === solver ? moved.notation : []));
  }

  /** Shows the puzzle after these moves of the solver and the answers to them.
   * @param {string[]} moves @param {boolean} withMotion For moves that add to those on show. */
  async function goTo(moves, withMotion = false) {
    picker.stop();
    reveal.disabled = restart.disabled = true;
    try {
      puzzle = moves.length
        ? await call("RulesService/GetPuzzle", { number, moves }, signal)
        : first;
      table.overlay.replaceChildren();
      if (!withMotion) ((frames = []), table.show(start));
      for (const notation of puzzle.line.slice(frames.length)) await play(notation, withMotion);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      notify(describeError(error));
    }
    table.motion.resume();
    await settle();
  }

  /** @param {string} notation @param {boolean} withMotion */
  async function play(notation, withMotion) {
    const { position, toMove: seat } = table.state;
    const { legalMoves, effect, nextState: state } = await evaluate(position, { notation });
    const move = legalMoves.find((legal) => notationOf(legal) === notation);
    const moved = /** @type {Azul.Moved} */ ({ seat, move, notation, effect });
    const frame = /** @type {Azul.Frame} */ ({ event: { moved }, state });
    frames.push(frame);
    if (!withMotion) return table.show(frame.state);
    table.say(t.turnOf(table.nameOf(seat)));
    if (seat !== solver) await table.motion.wait(500);
    await animate(table, frame);
  }

  async function settle() {
    const { solved, failed } = puzzle;
    const last = frames.at(-1)?.event.moved;
    const news = last ? describeMove(table.nameOf(last.seat), last) : t.puzzleTask;
    keepInAddress({ moves: ownMoves().join(" ") || undefined });
    table.showRounds(roundsOf(start, frames));
    table.spotlight(solved || failed ? undefined : solver);
    table.enlarge(solver);
    restart.disabled = !frames.length;
    reveal.disabled = solved;
    if (solved) {
      const scores = table.state.boards.map(({ score }) => score);
      table.say(t.solved, t.solvedNote(scores[solver], scores[1 - solver]));
      redraw(table.overlay, frieze(), h("h2", { tabindex: -1 }, t.solved), nextPuzzle());
      table.overlay.querySelector("h2")?.focus();
    } else if (failed) {
      table.say(t.winLetGo, news);
      const again = button(t.tryAgain, () => goTo(ownMoves().slice(0, -1)), { look: "primary" });
      redraw(table.notices, h("div", {}, h("p", {}, t.winLetGo), again, nextPuzzle("")));
      return again.focus();
    } else {
      const { legalMoves } = await evaluate(table.state.position);
      picker.start(legalMoves, frames.length ? t.stillWinning : t.findTheWin, news);
    }
    table.notices.replaceChildren();
  }

  function nextPuzzle(look = "primary") {
    const next = number < FIRST_DATE ? number + 1 : 1 + Math.floor(Math.random() * 1_000_000);
    return h("a", { class: `button ${look}`, href: `#/puzzle/${next}` }, t.nextPuzzle);
  }

  async function showSolution() {
    if (puzzle.failed) await goTo(ownMoves().slice(0, -1));
    const { legalMoves } = await evaluate(table.state.position);
    const move = legalMoves.find((legal) => puzzle.solutions.includes(notationOf(legal)));
    if (move) picker.suggest({ move });
  }

  /** @param {Azul.Move} move @param {AbortSignal} unwanted */
  async function preview(move, unwanted) {
    const until = AbortSignal.any([signal, unwanted]);
    const { effect } = await evaluate(table.state.position, { move }, until);
    return /** @type {Azul.PreviewMoveResponse} */ ({ effect, tilingPoints: effect?.wallPoints });
  }

  /** @param {Azul.Move} move */
  function submit(move) {
    goTo([...ownMoves(), notationOf(move)], true);
  }
}

/** @param {Azul.Move} move */
function notationOf({ take, place, send }) {
  if (take) return `${take.factory ?? "C"}${letterOf(take.color)}${take.line ?? "F"}`;
  return send ? `${letterOf(send.color)}>${send.factory}` : `${place?.line}@${place?.column}`;
}

/** @param {number} number Such as 20270131. */
function dateOf(number) {
  const date = new Date(number / 10_000, (Math.floor(number / 100) % 100) - 1, number % 100);
  return date.toLocaleDateString(t.code, { dateStyle: "long" });
}
