// The viewer: a table with a dock that scrubs through a game. It calls no server, so the same code
// runs in a page that is one file.

import { Table } from "../table/table.js";
import { describeError } from "../text/describe.js";
import { t } from "../text/language.js";
import { button, icon, notify } from "../ui/controls.js";
import { h, isShortcut } from "../ui/dom.js";
import { drawAnalysis, isMistake } from "./analysis.js";
import { Chart } from "./chart.js";
import { Player, stepsOf } from "./player.js";

/**
 * A game being viewed. The viewer keeps its place and its analysis here, to outlast a redraw.
 * @typedef {object} Viewing
 * @property {Azul.ReplayResponse} replay
 * @property {number} step
 * @property {Azul.Candidate[][]} analysis The best moves at each turn, as far as they are known.
 * @property {(position: string, played: string, signal: AbortSignal) => Promise<Azul.Candidate[]>} [analyze]
 */

/** @param {HTMLElement} main @param {Viewing} viewing @param {AbortSignal} signal */
export function showReplay(main, viewing, signal) {
  const { replay, analysis, analyze } = viewing;
  const table = new Table(replay.match);
  const steps = stepsOf(replay);
  const player = new Player(table, steps, update);
  const chart = new Chart(steps.map((frame) => frame.state));
  let analyzing = false;

  const scrubber = h("input", {
    type: "range",
    class: "scrubber",
    max: steps.length - 1,
    "aria-label": t.position,
  });
  scrubber.addEventListener("input", () => player.seek(scrubber.valueAsNumber));
  const toggle = button(t.play, () => player.toggle(), { icon: "play", look: "primary round" });
  const progress = h("p", { class: "muted", dir: t.direction });
  const panel = h("div", { class: "analysis", dir: t.direction });
  const request = button(t.analyze, analyzeAll, { icon: "chart" });
  const transport = h(
    "div",
    { class: "row" },
    button(t.back, () => player.move(-1), { icon: "previous", look: "quiet round" }),
    toggle,
    button(t.forward, () => player.move(1), { icon: "next", look: "quiet round" }),
  );
  const dock = h(
    "div",
    { class: "dock card", dir: "ltr" },
    h("div", { class: "transport" }, transport, progress),
    h("div", { class: "timeline" }, chart.element, scrubber),
    panel,
  );
  main.replaceChildren(h("div", { class: "replay" }, table.element, dock));
  document.title = `${replay.match.seats.map((seat) => seat.name).join(" – ")} · Azul Arena`;
  document.addEventListener("keydown", onKey, { signal });
  steps.forEach(markIfMistake);
  player.seek(viewing.step);
  return table;

  function update() {
    viewing.step = scrubber.valueAsNumber = player.step;
    scrubber.ariaValueText = table.headline.textContent;
    chart.point(player.step);
    const label = player.playing ? t.pause : t.play;
    if (toggle.title !== label) toggle.replaceChildren(icon(player.playing ? "pause" : "play"));
    toggle.title = toggle.ariaLabel = label;
    progress.textContent = analyzing ? t.analyzing(analysis.length, player.moves) : "";

    const { moved } = steps[player.step].event;
    if (analyze && !analyzing && analysis.length < player.moves) panel.replaceChildren(request);
    else if (moved && analysis[moved.turn]?.length)
      panel.replaceChildren(...drawAnalysis(moved, analysis[moved.turn]));
    else if (analyzing || analysis.length)
      panel.replaceChildren(h("p", { class: "muted" }, t.stepToMove));
  }

  async function analyzeAll() {
    analyzing = true;
    try {
      for (const [step, frame] of steps.entries()) {
        if (!analyze || frame.event.moved?.turn !== analysis.length) continue;
        update();
        analysis.push(
          await analyze(steps[step - 1].state.position, frame.event.moved.notation, signal),
        );
        markIfMistake(frame, step);
      }
    } catch (error) {
      if (!signal.aborted) notify(describeError(error));
    }
    analyzing = false;
    if (!signal.aborted) update();
  }

  /** @param {Azul.Frame} frame @param {number} step */
  function markIfMistake({ event: { moved } }, step) {
    if (moved && isMistake(moved, analysis[moved.turn] ?? [])) chart.mark(step, moved.seat);
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (!isShortcut(event)) return;
    if (event.key === "ArrowLeft") player.move(-1);
    else if (event.key === "ArrowRight") player.move(1);
    else if (event.key === "Home") player.seek(0);
    else if (event.key === "End") player.seek(steps.length);
    else if (event.key === " " && !document.activeElement?.matches("button")) player.toggle();
    else return;
    event.preventDefault();
  }
}
