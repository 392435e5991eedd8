// The parts of the form for a new match that change the game itself.

import { t } from "../text/language.js";
import { checkbox, field, segments, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @typedef {import("./plan.js").Plan} Plan */

/** The wall and the special factories. @param {Plan} plan */
export function variantOptions({ rules }) {
  const note = h("small", { class: "muted" }, t.wallNotes[rules.wall ?? ""]);
  const walls = segments(t.wall, t.walls, rules.wall ?? "", (wall) => {
    rules.wall = wall;
    note.textContent = t.wallNotes[wall];
  });
  const special = checkbox(t.specialFactories, Boolean(rules.factories), (on) => {
    rules.factories = on ? "FACTORY_RULE_SPECIAL" : "";
  });
  return h(
    "div",
    { class: "stack" },
    h("div", { class: "field walls" }, h("span", {}, t.wall), walls, note),
    special,
  );
}

/** @param {Plan} plan @param {(HTMLElement | false)[]} manners The boxes for privacy and hints. */
export function moreOptions(plan, manners) {
  const { rules } = plan;
  const options = Object.entries(t.options).map(([name, { label, values }]) =>
    field(
      label,
      select({ "": t.asPreset, ...values }, rules[name], (value) => (rules[name] = value)),
    ),
  );

  /** @param {"floorCosts" | "bonuses"} name @param {string} placeholder @param {string} pattern */
  function numbers(name, placeholder, pattern) {
    const input = h("input", { type: "text", dir: "ltr", value: plan[name], placeholder, pattern });
    input.addEventListener("input", () => (plan[name] = input.value.trim()));
    // A browser can't point out a mistake in a field that is folded away.
    input.addEventListener("invalid", () => (details.open = true));
    return field(t[`${name}Field`], input);
  }

  const board = [
    numbers("floorCosts", "1 1 2 2 2 3 3", String.raw`\D*(\d\D*){7}`),
    numbers("bonuses", "2 / 7 / 10", String.raw`\s*(\d\d?[\s,\/]+){2}\d\d?\s*`),
  ];
  const chosen = Object.keys(t.options).some((name) => rules[name]);
  const details = h(
    "details",
    // A remembered choice must not hide.
    { open: chosen || plan.private || !plan.hints || Boolean(plan.floorCosts || plan.bonuses) },
    h("summary", {}, t.moreOptions),
    h(
      "div",
      { class: "stack" },
      manners,
      h("div", { class: "fields" }, options),
      h("div", { class: "fields own" }, board),
    ),
  );
  return details;
}
