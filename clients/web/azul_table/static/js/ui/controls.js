// The small parts that pages share: icons, buttons, fields, dialogs and a passing notice.

import { t } from "../text/language.js";
import { h, svg } from "./dom.js";

const ICONS = {
  bag: "M9 7 7.5 3.5h9L15 7M9 7h6c3 2.5 5 6 5 9s-2 4.5-8 4.5S4 19 4 16s2-6.5 5-9Z",
  book: "M12 6c-2-1.5-5-2-8.5-1.5v14C7 18 10 18.5 12 20c2-1.5 5-2 8.5-1.5v-14C17 4 14 4.5 12 6Zm0 0v14",
  chart: "M4 4v16h16M8 15l4-5 3 3 5-7",
  close: "m6 6 12 12M18 6 6 18",
  column: "M9.5 3h5v18h-5Zm0 6h5m-5 6h5",
  colors: "M4 4h5v5H4Zm5.5 5.5h5v5h-5ZM15 15h5v5h-5Z",
  download: "M12 4v11m-5-5 5 5 5-5M5 20h14",
  extra: "M7 8v8M3 12h8m4-3 3.5-2.5v11",
  flag: "M6 21V4m0 1h12l-3 4 3 4H6",
  hint: "M9.5 20.5h5M9 17c0-3-3-4-3-7.5a6 6 0 0 1 12 0C18 13 15 14 15 17Z",
  keep: "M6 11h12v9H6Zm2.5 0V8a3.5 3.5 0 0 1 7 0v3M12 14.5v2",
  lid: "M3 6h18v4H3Zm2 4v9h14v-9m-9 3.5h4",
  link: "M10 14a4 4 0 0 0 6 0l3-3a4 4 0 0 0-6-6l-1 1m2 4a4 4 0 0 0-6 0l-3 3a4 4 0 0 0 6 6l1-1",
  next: "m9 5 7 7-7 7",
  offer: "M4 5h16v11h-9l-4 4v-4H4Zm4.5 4h7m-7 3h7",
  pause: "M7 5h3v14H7Zm7 0h3v14h-3Z",
  play: "M8 5v14l11-7Z",
  previous: "m15 5-7 7 7 7",
  pull: "M4 12h15m-6-6 6 6-6 6",
  row: "M3 9.5h18v5H3Zm6 0v5m6-5v5",
  seats:
    "M9 11a3.5 3.5 0 1 0 0-7 3.5 3.5 0 0 0 0 7Zm-6 9c0-8 12-8 12 0m1-16a3.5 3.5 0 0 1 0 7m5 9c0-3-1-5-3.5-5.5",
  shield: "M12 3.5 19 6v6c0 4-3 7-7 8.5C8 19 5 16 5 12V6Z",
  skip: "m5 6 6 6-6 6m8-12 6 6-6 6",
  split: "M12 20v-5c0-4-3-6-8-6m8 6c0-4 3-6 8-6M7 5.5 3.5 9 7 12.5m10-7L20.5 9 17 12.5",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5Z",
  undo: "M8 5 4 9l4 4M4 9h10a5.5 5.5 0 0 1 0 11h-4",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const path = svg("path", { d: ICONS[name] });
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, path);
}

/**
 * A `round` button shows only its icon, and one with `text` shows that in place of its whole label.
 * `focus` names the button for `redraw`, if its label won't do. If `onclick` returns a promise, the
 * button is busy and takes no click until that is settled.
 * @param {string} label @param {(event: MouseEvent) => unknown} onclick
 * @param {{icon?: keyof typeof ICONS, look?: string, text?: string, focus?: string}} options
 */
export function button(
  label,
  onclick,
  { icon: name, look = "", text = label, focus = label } = {},
) {
  return h(
    "button",
    {
      type: "button",
      class: `button ${look}`,
      onclick: whileBusy(onclick),
      "data-focus": focus,
      "aria-label": name && label,
      title: name && label,
    },
    name && icon(name),
    !look.includes("round") && h("span", {}, text),
  );
}

/** @param {(event: MouseEvent) => unknown} work */
function whileBusy(work) {
  return async (/** @type {MouseEvent} */ event) => {
    const control = /** @type {HTMLElement} */ (event.currentTarget);
    if (control.ariaBusy) return;
    const done = work(event);
    if (!(done instanceof Promise)) return;
    control.ariaBusy = "true";
    await done.finally(() => (control.ariaBusy = null));
  };
}

/** A name that is cut at its own end if it is too long, in a page of either direction.
 * @param {string} name */
export function nameTag(name, look = "") {
  return h("bdi", { class: `name ${look}`, title: name }, name);
}

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

/** @param {object} labels By value. @param {string} chosen @param {(value: string) => unknown} onchange */
export function select(labels, chosen, onchange = () => {}) {
  const options = Object.entries(labels).map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  const element = h("select", {}, options);
  element.addEventListener("change", () => onchange(element.value));
  return element;
}

/** @param {string} label @param {boolean} checked @param {(on: boolean) => unknown} onchange */
export function checkbox(label, checked, onchange) {
  const input = h("input", { type: "checkbox", checked });
  input.addEventListener("change", () => onchange(input.checked));
  return h("label", { class: "check" }, input, label);
}

/** Radio buttons that look like one control.
 * @param {string} name @param {object} labels By value. @param {string} chosen
 * @param {(value: string) => unknown} onchange */
export function segments(name, labels, chosen, onchange) {
  const choices = Object.entries(labels).map(([value, label]) => {
    const checked = value === chosen;
    const input = h("input", { type: "radio", name, checked, onchange: () => onchange(value) });
    return h("label", {}, label, input);
  });
  return h("div", { class: "segments", role: "radiogroup", "aria-label": name }, choices);
}

/** @param {string} value @param {(name: string) => void} onchange */
export function nameInput(value, onchange, label = t.yourName) {
  const input = h("input", {
    type: "text",
    value,
    required: true,
    maxlength: 64,
    dir: "auto",
    pattern: ".*\\S.*",
    placeholder: t.name,
    "aria-label": label,
  });
  input.addEventListener("input", () => onchange(input.value.trim()));
  return input;
}

/** Opens a modal dialog, which is removed when it closes. @param {string} title @param {Node} body */
export function openDialog(title, body) {
  const close = button(t.close, () => dialog.close(), { icon: "close", look: "quiet round" });
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: "card", "aria-label": title, onclose: () => dialog.remove() },
    h("div", { class: "dialog-head" }, h("h2", {}, title), close),
    body,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Asks a question in a dialog, and says whether its form was sent.
 * @param {string} title @param {string} verb @param {HTMLElement[]} parts @returns {Promise<boolean>}
 */
export function ask(title, verb, ...parts) {
  const send = h("button", { class: "button primary", value: "sent" }, verb);
  const dialog = openDialog(title, h("form", { class: "stack", method: "dialog" }, parts, send));
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "sent"));
  });
}

/** Whether a link can be opened on this computer only. @param {string} address */
export function isLocal(address) {
  const { protocol, hostname } = new URL(address);
  return protocol === "file:" || /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
}

/** Puts a link on the clipboard, and says so. @param {string} address @param {string} note About who can open it. */
export async function copyLink(address, note = "") {
  try {
    await navigator.clipboard.writeText(address);
  } catch {
    // The clipboard's API is missing on plain HTTP, as in a home network.
    const focused = document.activeElement;
    const input = h("input", { class: "unseen", readonly: true, value: address });
    (focused?.parentElement ?? document.body).append(input);
    input.select();
    document.execCommand("copy");
    input.remove();
    if (focused instanceof HTMLElement) focused.focus();
  }
  notify([t.copied, note, isLocal(address) ? t.linkIsLocal : ""].join(" ").trim(), 6000);
}

export const toast = h("div", { class: "toast", role: "status" });
let toastTimer = 0;

/** @param {string} text */
export function notify(text, milliseconds = 4000) {
  toast.textContent = text;
  clearTimeout(toastTimer);
  if (milliseconds < Infinity) toastTimer = setTimeout(() => toast.replaceChildren(), milliseconds);
}
