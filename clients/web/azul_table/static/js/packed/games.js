// Lists a tournament's games in its report. A click on an element with `data-azul-entrants`, which
// holds one entrant's number or two with a comma between, lists the games that they played in.

import { h } from "../ui/dom.js";
import { followAddress, openOverlay } from "./overlay.js";
import { inflate } from "./unpack.js";

const AT_ONCE = 120;

/**
 * The lists are by seat. `forfeited` holds seats, and `held` says whether the report can replay it.
 * @typedef {[entrants: number[], scores: number[], ranks: number[], forfeited: number[], held: boolean]} Row
 * @typedef {{names: string[], rows: Row[], games: number, command: string}} Listing
 */

/** @type {Listing} */
const listing = await inflate(document.getElementById("azul-listing")?.textContent ?? "");

document.addEventListener("click", (event) => {
  const opener = event.target instanceof Element && event.target.closest("[data-azul-entrants]");
  if (opener instanceof HTMLElement) openOverlay({ entrants: opener.dataset.azulEntrants });
});

followAddress(["entrants"], drawList, "game");

/** @param {string} value The numbers of the entrants whose games to list. */
function drawList(value) {
  const { names, rows, games, command } = listing;
  const wanted = value.split(",").filter(Boolean).map(Number);
  if (!wanted.every((entrant) => entrant in names)) return undefined;
  const found = [...rows.keys()].filter((at) => wanted.every((it) => rows[at][0].includes(it)));
  const who = wanted.flatMap((entrant, index) => [
    index > 0 && " against ",
    h("bdi", {}, names[entrant]),
  ]);
  const cards = h("div", { class: "games" });
  const more = h("button", { type: "button", onclick: () => showMore()?.focus() }, "Show more");

  function showMore() {
    const added = found.slice(cards.children.length, cards.children.length + AT_ONCE).map(card);
    cards.append(...added);
    more.hidden = cards.children.length === found.length;
    return added[0];
  }

  const close = h("button", { type: "button", onclick: () => dialog.close() }, "Close");
  const title = h("h2", { id: "listing-title" }, wanted.length ? who : "All games");
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: "report listing", "aria-labelledby": title.id },
    h("header", {}, title, close),
    h(
      "p",
      {},
      `${found.length.toLocaleString("en")} ${found.length === 1 ? "game" : "games"}`,
      rows.length < games &&
        ` among the first ${rows.length.toLocaleString("en")}; results.jsonl has them all`,
      ".",
      (rows.length < games || found.some((at) => !rows[at][4])) && [
        " To watch game N if this report doesn't hold it, run ",
        h("code", {}, command),
      ],
    ),
    cards,
    more,
  );
  showMore();
  return dialog;
}

/** @param {number} index */
function card(index) {
  const [entrants, scores, ranks, forfeited, held] = listing.rows[index];
  const seats = entrants.map((entrant, seat) => {
    const out = forfeited.includes(seat);
    return h(
      "span",
      { class: ranks[seat] === 1 && !out && "won" },
      h("bdi", {}, listing.names[entrant]),
      out ? h("i", { class: "bad" }, "forfeit") : scores[seat],
    );
  });
  const title = `Game ${index + 1}`;
  if (!held)
    return h("div", { tabindex: -1 }, h("small", {}, `${title} · not in this report`), seats);
  return h("button", { type: "button", "data-azul-game": index + 1 }, h("small", {}, title), seats);
}
