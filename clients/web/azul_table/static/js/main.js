// Starts the table, and shows the page that the address names after its `#`.

import { ApiError, connection, hooks } from "./api/client.js";
import { lobbyPage } from "./lobby/page.js";
import { summonToTimedMatches } from "./lobby/summons.js";
import { matchPage } from "./play/page.js";
import { puzzlePage } from "./puzzle/page.js";
import { replayPage } from "./replay/page.js";
import { frieze } from "./table/tile.js";
import { describeError } from "./text/describe.js";
import { t } from "./text/language.js";
import { parameters } from "./ui/address.js";
import { ask, field, notify, toast } from "./ui/controls.js";
import { h } from "./ui/dom.js";
import { drawShell } from "./ui/shell.js";

let page = new AbortController();

async function route() {
  page.abort();
  page = new AbortController();
  const { signal } = page;
  const main = drawShell(route, "#/");
  document.title = "Azul Arena";
  scrollTo(0, 0);
  const [, name, id = ""] = location.hash.split("?")[0].split("/");
  const link = parameters();
  summonToTimedMatches(main, name === "match" ? id : "", signal);
  try {
    if (["match", "replay"].includes(name) && !id) throw new ApiError("MATCH_NOT_FOUND", "");
    if (name === "match") await matchPage(main, id, link, signal);
    else if (name === "replay") await replayPage(main, { matchId: id }, signal);
    else if (name === "puzzle") await puzzlePage(main, id, signal);
    else if (name === "record") await replayPage(main, { record: link.get("text") ?? "" }, signal);
    else await lobbyPage(main, link, signal);
  } catch (error) {
    if (signal.aborted) return;
    page.abort();
    const back = h(
      "a",
      { class: "button primary", href: "#/", onclick: () => location.hash.length > 2 || route() },
      t.toLobby,
    );
    main.replaceChildren(
      h("div", { class: "dead-end card" }, frieze(), h("h1", {}, describeError(error)), back),
    );
    if (!(error instanceof ApiError)) throw error;
  }
}

connection.addEventListener("change", () => {
  if (!connection.online) notify(t.reconnecting, Infinity);
  else if (toast.textContent === t.reconnecting) notify("");
});

hooks.askForKey = async (refused) => {
  // A header can carry only these characters.
  const input = h("input", {
    type: "password",
    autocomplete: "off",
    required: true,
    autofocus: true,
    pattern: "[ -~]+",
  });
  const problem = h("p", { class: "problem" }, refused && t.keyRefused);
  return (await ask(t.keyTitle, t.keyUse, field(t.keyLabel, input), problem))
    ? input.value.trim()
    : "";
};

// A click's handler needs no `catch` of its own: a refusal becomes a notice, and a call that was
// cut short by leaving its page is forgotten.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof ApiError) notify(describeError(event.reason));
  else if (event.reason?.name !== "AbortError") return;
  event.preventDefault();
});
// The focus moves on after each choice, so an Enter that is held down would go on to play moves.
addEventListener("keydown", (event) => {
  const typing = event.target instanceof HTMLTextAreaElement;
  if (event.repeat && event.key === "Enter" && !typing) event.preventDefault();
});
addEventListener("hashchange", route);
route();
