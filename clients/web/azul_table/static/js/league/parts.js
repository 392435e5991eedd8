// The small parts that the league's pages share.

import { COLORS, tile } from "../table/tile.js";
import { clauses, describeClock } from "../text/describe.js";
import { t } from "../text/language.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { w } from "./text/words.js";

/** @typedef {import("../ui/dom.js").Child} Child */

/** @param {string} name */
export function entrantAddress(name) {
  return `#/entrant/${encodeURIComponent(name)}`;
}

/** @param {string} name */
export function entrantLink(name) {
  const attributes = { class: "name", href: entrantAddress(name), dir: "auto", "data-focus": name };
  return h("a", attributes, name);
}

/** @param {string} href @param {string} label @param {boolean} current */
export function tab(href, label, current) {
  return h("a", { href, "aria-current": current && "page" }, label);
}

/** A small button in a list. @param {string} label @param {string | number} subject Its row.
 * @param {() => unknown} onclick */
export function action(label, subject, onclick) {
  return button(label, onclick, { look: "quiet small", focus: `${label} ${subject}` });
}

/** A tile that stands for an entrant. Its color follows from the name. @param {string} name */
export function emblem(name, boss = false) {
  const sum = [...name].reduce((total, letter) => total + (letter.codePointAt(0) ?? 0), 0);
  return tile(COLORS[sum % COLORS.length], boss ? "emblem boss" : "emblem");
}

/** @param {string} text @param {"" | "good" | "bad" | "gold" | "accent"} tone */
export function chip(text, tone = "") {
  return h("span", { class: `chip ${tone}` }, text);
}

/** A card with a heading, and perhaps controls beside it.
 * @param {string} title @param {Child[]} beside @param {(Child | Child[])[]} body */
export function card(title, beside, ...body) {
  const head = h("div", { class: "card-head" }, h("h2", {}, title), beside);
  return h("section", { class: "card", "aria-label": title }, head, ...body);
}

/** A few large numbers. @param {[label: string, value: Child][]} pairs */
export function figures(...pairs) {
  const items = pairs.map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value)));
  return h("dl", { class: "figures" }, items);
}

/** @param {string} text */
export function nothing(text) {
  return h("p", { class: "nothing" }, text);
}

/** @param {number} number */
export function whole(number) {
  return (Math.round(number) + 0).toLocaleString("en").replace("-", "−");
}

/** A rating with its interval. @param {{rating: number, margin: number, games: number}} rated */
export function ratingOf({ rating, margin, games }) {
  if (!games) return h("span", { class: "rating muted" }, "–");
  return h(
    "span",
    { class: "rating", dir: "ltr" },
    h("b", {}, whole(rating)),
    margin > 0 && h("small", {}, ` ± ${whole(margin)}`),
  );
}

/** @param {string | undefined} time */
export function moment(time) {
  /** @type {Intl.DateTimeFormatOptions} */
  const style = { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" };
  if (time && new Date(time).getFullYear() !== new Date().getFullYear()) style.year = "numeric";
  return time ? new Date(time).toLocaleString(t.code, style) : "";
}

/** The clock that a game was played under. @param {Azul.LeagueTerms | undefined} terms */
export function describeTerms(terms) {
  if (!terms?.clock) return "";
  return clauses(describeClock(terms.clock), terms.warnings && w.warnings(terms.warnings));
}

/** @param {{played: number, games: number}} progress */
export function gamesPlayed({ played, games }) {
  const text = w.playedOf(whole(played), whole(games));
  return h("label", { class: "meter" }, text, h("progress", { value: played, max: games }));
}

/** @param {Azul.Version} version */
export function statusChip({ status, active }, disqualified = false) {
  if (active && !disqualified) return chip(w.active, "good");
  const failed = status === "VERSION_STATUS_REFUSED" || status === "VERSION_STATUS_SUSPENDED";
  return chip(w.statuses[status], failed ? "bad" : "");
}

/** Text that a program wrote, or will read. @param {string} text @param {string} label */
export function verbatim(text, label) {
  return h("pre", { dir: "ltr", tabindex: 0, role: "group", "aria-label": label }, text);
}

/** What went wrong with a bot. The server words it, in English. @param {Azul.BotFailure} failure */
export function failureOf({ during, problem, advice, output, command }) {
  return h(
    "div",
    { class: "failure" },
    h("p", { dir: "ltr", lang: "en" }, during && h("b", {}, `${during}: `), problem),
    advice && h("p", { class: "muted", dir: "ltr", lang: "en" }, advice),
    output && verbatim(output, w.output),
    command && [h("p", { class: "muted" }, w.repeatIt), verbatim(command, w.command)],
  );
}

/**
 * A button that opens the file chooser. Files can be dropped on it too.
 * @param {Child[]} label @param {string} accept @param {(file: File) => unknown} take
 */
export function fileTarget(label, accept, take) {
  const input = h("input", { type: "file", class: "unseen", accept });
  input.addEventListener("change", () => {
    if (input.files?.[0]) take(input.files[0]);
    input.value = ""; // or choosing the same file again would be no change
  });
  const target = h("label", { class: "drop" }, label, input);
  target.addEventListener("dragover", () => target.classList.add("over"));
  target.addEventListener("dragleave", () => target.classList.remove("over"));
  target.addEventListener("drop", ({ dataTransfer }) => {
    target.classList.remove("over");
    if (dataTransfer?.files[0]) take(dataTransfer.files[0]);
  });
  return target;
}

/** @param {string} name @param {BlobPart[]} parts */
export function saveFile(name, parts) {
  h("a", { href: URL.createObjectURL(new Blob(parts)), download: name }).click();
}

/** @param {number} value @param {number} min @param {number} max */
export function numberInput(value, min, max) {
  return h("input", { type: "number", value: value || undefined, min, max, dir: "ltr" });
}

/** @param {number} maxlength */
export function textInput(maxlength, required = true) {
  return h("input", { type: "text", maxlength, required, dir: "auto" });
}
