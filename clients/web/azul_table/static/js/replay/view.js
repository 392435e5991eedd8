// The viewer: a table with a dock that scrubs through a game. It calls no server, so the same code
// runs in a page that is one file.

import { Table } from "../table/table.js";
import { t } from "../text/language.js";
import { addressWith, keepInAddress, parameters } from "../ui/address.js";
import { button, copyLink, icon } from "../ui/controls.js";
import { h, isShortcut } from "../ui/dom.js";
import { Chart } from "./chart.js";
import { Player } from "./player.js";
import { stepsOf } from "./steps.js";
import { Study } from "./study.js";
import { addFailures } from "./thoughts.js";

/**
 * A game being viewed. The viewer adds to `reviews` as it analyzes, so they outlast a redraw.
 * @typedef {object} Viewing
 * @property {Azul.ReplayResponse} replay
 * @property {string} [record] The game as text, for the viewer to save.
 * @property {Azul.Review[]} [reviews] One for each move, as far as they are known.
 * @property {import("./thoughts.js").Thought[]} [thoughts] What the bots said about their moves.
 * @property {(position: string, move: Azul.Move, signal: AbortSignal) => Promise<Azul.Review>} [review]
 * @property {(position: string, seat?: number) => void} [playOn] Starts a live match from a position.
 * `seat` is given at a mistake, and is the one that made it.
 * @property {string} [shareAt] An address that shows this game to anyone, if the page's own does not.
 * @property {HTMLElement[]} [afterEnd] Buttons to show with the result.
 */

/** @param {HTMLElement} main @param {Viewing} viewing @param {AbortSignal} signal */
export function showReplay(main, viewing, signal) {
  const { replay, record, playOn } = viewing;
  const table = new Table(replay.match);
  const steps = stepsOf(replay);
  addFailures(steps, viewing.thoughts ?? []);
  const player = new Player(table, steps, update);
  const chart = new Chart(steps.map((frame) => frame.state));
  const study = new Study(viewing, player, chart, signal);

  const scrubber = h("input", {
    type: "range",
    class: "scrubber",
    max: steps.length - 1,
    "aria-label": t.position,
  });
  scrubber.addEventListener("input", () => player.seek(scrubber.valueAsNumber));
  const toggle = button(t.play, () => player.toggle(), { icon: "play", look: "primary round" });
  const transport = h(
    "div",
    { class: "transport" },
    button(t.back, () => player.move(-1), { icon: "previous", look: "quiet round repeats" }),
    toggle,
    button(t.forward, () => player.move(1), { icon: "next", look: "quiet round repeats" }),
  );
  const timeline = h("div", { class: "timeline" }, chart.element, scrubber);
  const dock = h(
    "div",
    { class: "dock card", dir: "ltr" },
    study.brief,
    transport,
    timeline,
    study.verdict,
  );

  const play = action("playOnFromHere", "seats", () =>
    playOn?.(table.state.position, study.erring),
  );
  table.actions.append(
    ...(playOn ? [play] : []),
    action("copyMoment", "link", share),
    ...(record ? [action("saveRecord", "download", () => save(record))] : []),
  );
  main.replaceChildren(h("div", { class: "replay" }, table.element, study.panel, dock));
  document.title = `${replay.match.seats.map((seat) => seat.name).join(" – ")} · Azul Arena`;
  document.addEventListener("keydown", onKey, { signal });
  const link = parameters();
  player.seek(stepIn(link, steps));
  study.restore(link);
  return table;

  function update() {
    if (signal.aborted) return;
    scrubber.valueAsNumber = player.step;
    scrubber.ariaValueText = table.headline.textContent;
    chart.point(player.step);
    const label = player.playing ? t.pause : t.play;
    if (toggle.title !== label) toggle.replaceChildren(icon(player.playing ? "pause" : "play"));
    toggle.title = toggle.ariaLabel = label;
    play.disabled = !player.resting || table.state.phase === "PHASE_OVER";
    if (steps[player.step].event.ended) table.overlay.append(...(viewing.afterEnd ?? []));
    keepInAddress(moment());
    study.draw();
  }

  function moment() {
    const step = player.step ? String(player.step) : undefined;
    return { step, forfeit: undefined, ...study.moment() };
  }

  function share() {
    if (!viewing.shareAt) return copyLink(addressWith(moment()));
    // That address holds a record, which has no step for a change of seats.
    const step = steps.slice(1, player.step + 1).filter(({ event }) => !event.reassigned).length;
    const query = parameters({ ...moment(), step: String(step) });
    return copyLink(`${viewing.shareAt}&${query}`, t.linkHoldsGame);
  }

  /** @param {string} text */
  function save(text) {
    const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
    h("a", { href, download: `azul-${replay.match.id || "game"}.txt` }).click();
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (!isShortcut(event)) return;
    if (event.key === "ArrowLeft") player.move(-1);
    else if (event.key === "ArrowRight") player.move(1);
    else if (event.key === "Home") player.seek(0);
    else if (event.key === "End") player.seek(steps.length);
    else if (event.code === "KeyM") study.nextMistake();
    else if (event.key === " " && !document.activeElement?.matches("button")) player.toggle();
    else return;
    event.preventDefault();
  }
}

/** A button for the caption.
 * @param {keyof typeof t.briefly} name @param {Parameters<typeof icon>[0]} picture @param {() => unknown} onclick */
function action(name, picture, onclick) {
  return button(t[name], onclick, { icon: picture, look: "quiet", text: t.briefly[name] });
}

/** The moment that the address names: `step=N`, or `forfeit=SEAT` with seats from 1.
 * @param {URLSearchParams} link @param {import("./steps.js").Step[]} steps */
function stepIn(link, steps) {
  const seat = Number(link.get("forfeit")) - 1;
  const forfeit = steps.findIndex(({ event }) => event.forfeited?.seat === seat);
  return forfeit >= 0 ? forfeit : parseInt(link.get("step") ?? "") || 0;
}
