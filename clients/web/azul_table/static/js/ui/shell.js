// The frame around every page: the masthead, the language and the theme.

import { tile } from "../table/tile.js";
import { otherLanguage, switchLanguage, t } from "../text/language.js";
import "./clicks.js";
import { button, toast } from "./controls.js";
import { all, h } from "./dom.js";
import { openGuide } from "./guide.js";
import { recall, remember } from "./storage.js";

const root = document.documentElement;

/**
 * Replaces the whole page by an empty frame, and returns the place for its content.
 * @param {() => void} redraw Draws the page again, after a change of language.
 * @param {string} [home] Where the name in the masthead leads.
 */
export function drawShell(redraw, home) {
  Object.assign(root, { lang: t.code, dir: t.direction });
  root.dataset.theme = recall("theme", root.dataset.theme ?? "");

  const language = button(otherLanguage().language, () => (switchLanguage(), redraw()), {
    look: "quiet language",
  });
  language.lang = otherLanguage().code;
  const switching = document.activeElement?.matches(".language");
  // Whoever waits for a dialog's answer hears of it only if the dialog is closed, not just removed.
  for (const dialog of all(document, "dialog")) /** @type {HTMLDialogElement} */ (dialog).close();
  const main = h("main", { tabindex: -1 });
  document.body.replaceChildren(
    h(
      "header",
      { class: "masthead" },
      h(
        home ? "a" : "span",
        { class: "brand", href: home },
        tile("COLOR_BLUE"),
        h("span", { lang: "en" }, "Azul Arena"),
      ),
      button(t.howToPlay, openGuide, { icon: "book", look: "quiet" }),
      language,
      button(t.switchTheme, switchTheme, { icon: "theme", look: "quiet round" }),
    ),
    main,
    toast,
  );
  if (switching) language.focus();
  return main;
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  // Switching back to the system's theme follows the system again.
  root.dataset.theme = wanted === system ? "" : wanted;
  remember("theme", root.dataset.theme);
}
