// The form for a new match.

import { badge } from "../table/board.js";
import { isolate } from "../text/describe.js";
import { t } from "../text/language.js";
import { field, nameInput } from "../ui/controls.js";
import { h, times } from "../ui/dom.js";
import { botIn, carryOut, hasLevels, loadPlan, savePlan } from "./plan.js";

/** @param {Azul.BotInfo[]} bots @param {AbortSignal} signal */
export function newMatchForm(bots, signal) {
  const plan = loadPlan(bots);
  const { rules } = plan;
  const seats = h("div", { class: "seat-plans" });
  const first = h("div");
  const start = h("button", { class: "button primary" }, t.start);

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

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    start.disabled = true;
    const matchId = await carryOut(plan, bots, signal).finally(() => (start.disabled = false));
    location.hash = `#/match/${matchId}`;
  }

  const counts = [2, 3, 4].map((count) => {
    const onchange = () => ((plan.players = count), drawSeats());
    return h(
      "label",
      {},
      count,
      h("input", { type: "radio", name: "players", checked: count === plan.players, onchange }),
    );
  });
  const options = Object.entries(t.options).map(([name, { label, values }]) =>
    field(
      label,
      select({ "": t.asPreset, ...values }, rules[name], (value) => (rules[name] = value)),
    ),
  );
  const save = () => savePlan(plan);
  drawSeats();
  return h(
    "form",
    { class: "new-match card", onsubmit, oninput: save, onchange: save },
    h(
      "div",
      { class: "card-head" },
      h("h2", {}, t.newMatch),
      h(
        "div",
        { class: "row", role: "radiogroup", "aria-label": t.players },
        h("small", { class: "muted" }, t.players),
        h("div", { class: "segments" }, counts),
      ),
    ),
    seats,
    h(
      "div",
      { class: "fields" },
      field(
        t.rules,
        select(t.presets, rules.preset, (value) => (rules.preset = value)),
      ),
      field(
        t.clock,
        select(t.clocks, plan.clock, (value) => (plan.clock = value)),
      ),
      first,
    ),
    h(
      "details",
      // A remembered choice must not hide.
      { open: plan.private || Object.values(rules).filter(Boolean).length > 1 },
      h("summary", {}, t.moreOptions),
      h(
        "div",
        { class: "stack" },
        checkbox(
          t.grayWall,
          Boolean(rules.wall),
          (on) => (rules.wall = on ? "WALL_RULE_GRAY" : ""),
        ),
        checkbox(t.privateMatch, plan.private, (on) => (plan.private = on)),
        h("div", { class: "fields" }, options),
      ),
    ),
    start,
  );
}

/** @param {import("./plan.js").SeatPlan} seat @param {number} index @param {Azul.BotInfo[]} bots */
function seatRow(seat, index, bots) {
  const hosted = bots.map(({ name }) => [`bot:${name}`, t.bot(isolate(name))]);
  const kinds = { here: t.personHere, friend: t.friend, ...Object.fromEntries(hosted) };
  const kind = select(kinds, seat.kind, (value) => {
    seat.kind = value;
    kind.nextElementSibling?.replaceWith(seatDetail(seat, index, botIn(bots, seat)));
  });
  kind.ariaLabel = t.seat(index + 1);
  return h(
    "div",
    { class: "seat-plan" },
    badge(index),
    kind,
    seatDetail(seat, index, botIn(bots, seat)),
  );
}

/** @param {import("./plan.js").SeatPlan} seat @param {number} index @param {Azul.BotInfo} [bot] */
function seatDetail(seat, index, bot) {
  if (seat.kind === "here") {
    const input = nameInput(seat.name, (name) => (seat.name = name), t.nameInSeat(index + 1));
    return Object.assign(input, { required: false, placeholder: t.player(index + 1) });
  }
  if (!bot || !hasLevels(bot))
    return h("p", { class: "muted" }, bot ? isolate(bot.description) : t.friendNote);
  const label = h("span", {}, t.level(seat.level));
  const slider = h("input", { type: "range", min: 1, max: 10, value: seat.level });
  slider.addEventListener(
    "input",
    () => (label.textContent = t.level((seat.level = slider.valueAsNumber))),
  );
  return h("label", { class: "level" }, label, slider);
}

/** @param {object} labels By value. @param {string} chosen @param {(value: string) => unknown} onchange */
function select(labels, chosen, onchange) {
  const options = Object.entries(labels).map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  const element = h("select", {}, options);
  element.addEventListener("change", () => onchange(element.value));
  return element;
}

/** @param {string} label @param {boolean} checked @param {(on: boolean) => unknown} onchange */
function checkbox(label, checked, onchange) {
  const input = h("input", { type: "checkbox", checked });
  input.addEventListener("change", () => onchange(input.checked));
  return h("label", { class: "check" }, input, label);
}
