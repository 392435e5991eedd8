// Opens the viewer over a host page, such as a tournament report, when an element with
// `data-azul-game` is clicked. With `data-azul-forfeit`, a seat from 1, it opens at that seat's
// forfeit. A frame keeps the two pages' styles apart.

import { h } from "../ui/dom.js";
import { followAddress, openOverlay } from "./overlay.js";

/** @type {{page: string, games: Record<string, string>}} */
const { page, games } = JSON.parse(document.getElementById("azul-games")?.textContent ?? "");

document.addEventListener("click", (event) => {
  const opener = event.target instanceof Element && event.target.closest("[data-azul-game]");
  if (!(opener instanceof HTMLElement)) return;
  const { azulGame: game = "", azulForfeit: forfeit } = opener.dataset;
  if (!Object.hasOwn(games, game)) return;
  event.preventDefault();
  openOverlay({ game, forfeit, step: undefined, better: undefined });
});

followAddress(["game", "step", "forfeit", "better"], (key) => {
  if (!Object.hasOwn(games, key)) return undefined;
  const srcdoc = page.replace('<body data-game=""', `<body data-game="${games[key]}"`);
  const frame = h("iframe", { title: "Replay", srcdoc });
  const close = h("button", { "aria-label": "Close the replay" }, "×");
  const dialog = h("dialog", { class: "azul-viewer", "aria-label": "Replay" }, close, frame);
  close.addEventListener("click", () => dialog.close());
  frame.addEventListener("load", () => {
    frame.contentWindow?.focus();
    frame.contentWindow?.addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && !frame.contentDocument?.querySelector("dialog")) dialog.close();
    });
  });
  return dialog;
});
