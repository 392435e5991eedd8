// Calls a player back to a timed match that is running while they look at another page.

import { ApiError, pause } from "../api/client.js";
import { readMineTimed } from "../api/mine.js";
import { seatsHere, waitsForUs } from "../api/wallet.js";
import { t } from "../text/language.js";
import { h, redraw } from "../ui/dom.js";
import { nameList } from "./names.js";

/**
 * Shows a banner above the page for each such match, until the signal ends it.
 * @param {HTMLElement} main @param {string} shown The match that this page shows, if any.
 * @param {AbortSignal} signal
 */
export async function summonToTimedMatches(main, shown, signal) {
  const banners = h("div", { class: "summons", role: "alert" });
  main.before(banners);
  let drawn = "";
  while (!signal.aborted) {
    try {
      const matches = (await readMineTimed(shown, signal)).filter(isPlayedHere);
      const links = matches.map(banner);
      const text = links.map((link) => link.href + link.textContent).join();
      if (text !== drawn) redraw(banners, links);
      drawn = text;
      // A tab in the background shows only its title.
      const title = document.title.replace(/^⏰ /, "");
      document.title = matches.length ? `⏰ ${title}` : title;
    } catch (error) {
      if (!(error instanceof ApiError || signal.aborted)) throw error;
    }
    await pause(2000);
  }
}

/** @param {Azul.Match} match */
function isPlayedHere(match) {
  const running = match.status === "MATCH_STATUS_RUNNING" && !match.paused;
  return running && seatsHere(match).some((seat) => !match.seats[seat].forfeited);
}

/** @param {Azul.Match} match */
function banner(match) {
  return h(
    "a",
    { href: `#/match/${match.id}`, "data-focus": match.id },
    h("b", {}, waitsForUs(match) ? t.yourClockRuns : t.timedMatchRuns),
    nameList(match.seats),
  );
}
