// Builds elements. Children that are strings become text, so no name can turn into markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child || child === 0) element.append(child instanceof Node ? child : String(child));
  }
  return element;
}

/** @param {ParentNode} parent @param {string} selector */
export function all(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/** @template T @param {number} length @param {(index: number) => T} make */
export function times(length, make) {
  return Array.from({ length }, (_, index) => make(index));
}

/** Whether a key press is meant for the page's shortcuts. @param {KeyboardEvent} event */
export function isShortcut(event) {
  const typing =
    event.target instanceof Element &&
    event.target.closest("input:not(.scrubber), select, dialog, pre");
  return !(typing || event.ctrlKey || event.metaKey || event.altKey);
}

/**
 * Replaces an element's children. If one of them had the keyboard's focus, the new element with the
 * same `data-focus` gets it; failing that, the first that has any, or the parent.
 * @param {HTMLElement} parent @param {(Child | Child[])[]} children
 */
export function redraw(parent, ...children) {
  const focused = document.activeElement;
  const hadFocus = focused !== parent && parent.contains(focused);
  parent.replaceChildren();
  fill(parent, {}, children);
  if (!hadFocus) return;
  const key = focused?.getAttribute("data-focus");
  const heirs = all(parent, "[data-focus]");
  const heir = heirs.find((element) => element.dataset.focus === key) ?? heirs[0];
  if (!heir) parent.tabIndex = -1;
  (heir ?? parent).focus({ preventScroll: true });
}

/** Redraws only if the words or the links have changed, so that no tap is lost to an equal button and
 * a screen reader repeats nothing. @param {HTMLElement} parent @param {HTMLElement[]} children */
export function update(parent, children) {
  const gist = (/** @type {Element[]} */ parts) =>
    JSON.stringify(
      parts.map((part) => [
        part.textContent,
        all(part, "a").map((link) => link.getAttribute("href")),
      ]),
    );
  if (gist(children) !== gist([...parent.children])) redraw(parent, children);
}
