// The controls that say who is to have a seat: a person here, a friend or a bot.

import { hasLevels } from "../api/bots.js";
import { badge } from "../table/board.js";
import { isolate } from "../text/describe.js";
import { t } from "../text/language.js";
import { nameInput, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { botIn } from "./plan.js";

/**
 * @param {import("./plan.js").SeatPlan} seat Changed as the person chooses.
 * @param {number} index @param {Azul.BotInfo[]} bots
 * @param {Record<string, string>} people The choices that are not bots.
 */
export function seatRow(seat, index, bots, people = { here: t.personHere, friend: t.friend }) {
  const hosted = bots.map(({ name }) => [`bot:${name}`, t.bot(isolate(name))]);
  const kind = select({ ...people, ...Object.fromEntries(hosted) }, seat.kind, (value) => {
    seat.kind = value;
    kind.nextElementSibling?.replaceWith(seatDetail(seat, index, botIn(bots, seat)));
  });
  kind.ariaLabel = t.seat(index + 1);
  const detail = seatDetail(seat, index, botIn(bots, seat));
  return h("div", { class: "seat-plan" }, badge(index), kind, detail);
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
