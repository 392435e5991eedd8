// Starts a league's pages, and shows the one that the address names after its `#`.

import { ApiError, connection } from "../api/client.js";
import { frieze } from "../table/tile.js";
import { t } from "../text/language.js";
import { notify, toast } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { drawShell } from "../ui/shell.js";
import {
  entrance,
  homeOf,
  isStaff,
  navigation,
  readLeague,
  returnFromProvider,
  signIn,
} from "./account.js";
import { entrantPage } from "./entrant/page.js";
import { gamePage } from "./game.js";
import { leaderboardPage } from "./leaderboard.js";
import { organizerPage } from "./organizer/page.js";
import { startPage } from "./start.js";
import { describeRefusal, followLanguage, w } from "./text/words.js";

let page = new AbortController();

async function route() {
  page.abort();
  page = new AbortController();
  const { signal } = page;
  followLanguage();
  const main = drawShell(route, "#/");
  scrollTo(0, 0);
  const [, name = "", subject = ""] = location.hash.split("?")[0].split("/");
  try {
    // `replace` keeps the token out of the browser's history.
    if (name === "join") return location.replace(homeOf(await signIn(subject, signal)));
    const next = await returnFromProvider(signal);
    if (next) return location.replace(next);
    const league = await readLeague(signal);
    document.title = league.name;
    const mayRead = league.publicLeaderboard || isStaff(league) || league.entrant;
    if (name === "game" && mayRead) return await gamePage(main, league, subject, signal);

    const content = h("div", { class: "league" });
    main.replaceChildren(navigation(league, route), content);
    if (name === "start") startPage(content, league);
    else if (name === "enter" || !mayRead || (name === "organizer" && !isStaff(league)))
      content.append(entrance(league, route, signal));
    else if (name === "organizer") await organizerPage(content, league, subject, signal);
    else if (name === "entrant")
      await entrantPage(content, league, decodeURIComponent(subject), signal);
    else await leaderboardPage(content, signal);
  } catch (error) {
    if (signal.aborted) return;
    page.abort();
    const back = h(
      "a",
      { class: "button primary", href: "#/", onclick: () => location.hash.length > 2 || route() },
      w.toLeaderboard,
    );
    main.replaceChildren(
      h("div", { class: "dead-end card" }, frieze(), h("h1", {}, describeRefusal(error)), back),
    );
    if (!(error instanceof ApiError)) throw error;
  }
}

connection.addEventListener("change", () => {
  if (!connection.online) notify(t.reconnecting, Infinity);
  else if (toast.textContent === t.reconnecting) notify("");
});

// A refusal that a click's handler does not catch becomes a notice.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof ApiError) notify(describeRefusal(event.reason), 8000);
  else if (event.reason?.name !== "AbortError") return;
  event.preventDefault();
});
// A file that is dropped beside its target would replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
addEventListener("hashchange", route);
route();
