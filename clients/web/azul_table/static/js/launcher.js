// Opens the viewer over a host page, such as a tournament report, when an element with
// `data-azul-game` is clicked. A frame keeps the two pages' styles apart.

import { h } from "./ui/dom.js";

/** @type {{page: string, games: Record<string, string>}} */
const { page, games } = JSON.parse(document.getElementById("azul-games")?.textContent ?? "");

document.addEventListener("click", (event) => {
  const opener = event.target instanceof Element && event.target.closest("[data-azul-game]");
  const key = opener && opener.getAttribute("data-azul-game");
  if (typeof key !== "string" || !Object.hasOwn(games, key)) return;
  event.preventDefault();

  const srcdoc = page.replace('<body data-game="">', `<body data-game="${games[key]}">`);
  const frame = h("iframe", { title: "Replay", srcdoc });
  const close = h("button", { "aria-label": "Close the replay" }, "×");
  const dialog = h("dialog", { class: "azul-viewer", "aria-label": "Replay" }, close, frame);
  close.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  frame.addEventListener("load", () => {
    frame.contentWindow?.focus();
    frame.contentWindow?.addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && !frame.contentDocument?.querySelector("dialog")) dialog.close();
    });
  });
  document.body.append(dialog);
  dialog.showModal();
});
