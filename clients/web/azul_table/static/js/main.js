// Starts the table, and shows the page that the address names after its `#`.

import { ApiError, hooks } from "./api/client.js";
import { lobbyPage } from "./lobby/page.js";
import { matchPage } from "./play/page.js";
import { replayPage } from "./replay/page.js";
import { frieze } from "./table/tile.js";
import { describeError } from "./text/describe.js";
import { t } from "./text/language.js";
import { ask, field, notify, toast } from "./ui/controls.js";
import { h } from "./ui/dom.js";
import { drawShell } from "./ui/shell.js";
import { recall } from "./ui/storage.js";

let page = new AbortController();

async function route() {
  page.abort();
  page = new AbortController();
  const { signal } = page;
  const main = drawShell(route, "#/");
  document.title = "Azul Arena";
  scrollTo(0, 0);
  const [path, query] = location.hash.split("?");
  const [, name, matchId] = path.split("/");
  try {
    if (name === "match") await matchPage(main, matchId, new URLSearchParams(query), signal);
    else if (name === "replay") await replayPage(main, { matchId }, signal);
    else if (name === "record") await replayPage(main, { record: recall("record", "") }, signal);
    else await lobbyPage(main, signal);
  } catch (error) {
    if (signal.aborted) return;
    page.abort();
    const back = h(
      "a",
      { class: "button primary", href: "#/", onclick: () => name || route() },
      t.toLobby,
    );
    main.replaceChildren(
      h("div", { class: "dead-end card" }, frieze(), h("h1", {}, describeError(error)), back),
    );
    if (!(error instanceof ApiError)) throw error;
  }
}

hooks.connection = (online) => {
  if (!online) notify(t.reconnecting, Infinity);
  else if (toast.textContent === t.reconnecting) notify("");
};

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
addEventListener("hashchange", route);
route();
