// A match that waits for players: links for its creator to send, and a seat for a guest to take.

import { call } from "../api/client.js";
import { invitationLink, joinMatch, walletOf } from "../api/seats.js";
import { frieze } from "../table/tile.js";
import { t } from "../text/language.js";
import { button, field, nameInput, notify } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { recall, remember } from "../ui/storage.js";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

/**
 * @param {import("../table/table.js").Table} table @param {Azul.Match} match
 * @param {URLSearchParams} link What the address says about a seat. @param {AbortSignal} signal
 */
export function showWaiting(table, { id: matchId, seats }, link, signal) {
  const { creatorToken } = walletOf(matchId);
  const open = [...seats.keys()].filter((seat) => !seats[seat].name);
  const offered = open.find((seat) => String(seat + 1) === link.get("seat"));
  table.say(t.waiting);

  if (offered !== undefined || (!creatorToken && !table.mine.length)) {
    // A guest may be typing while another one joins.
    if (table.overlay.querySelector("form")) return;
    const wish = { matchId, seat: offered, invitation: link.get("invitation") ?? "" };
    table.overlay.replaceChildren(frieze(), h("h2", {}, t.takeSeat), joinForm(wish, signal));
    return;
  }
  table.overlay.replaceChildren(frieze(), h("h2", {}, t.waiting));
  if (!creatorToken) return;
  table.overlay.append(...open.map((seat) => linkRow(invitationLink(matchId, seat), seat)));
  if (LOOPBACK.test(location.hostname)) {
    table.overlay.append(
      h(
        "p",
        { class: "muted" },
        t.loopbackNote,
        h("code", { dir: "ltr" }, "azul web --host ADDRESS --open"),
      ),
    );
  }
  const callOff = () => call("MatchService/AbortMatch", { matchId, creatorToken }, signal);
  table.overlay.append(button(t.callOff, callOff, { look: "quiet" }));
}

/** @param {string} address @param {number} seat */
function linkRow(address, seat) {
  const input = h("input", {
    type: "text",
    readonly: true,
    dir: "ltr",
    value: address,
  });
  input.addEventListener("focus", () => input.select());
  async function copy() {
    input.select();
    // The clipboard's API is missing on plain HTTP, as in a home network.
    if (isSecureContext) await navigator.clipboard.writeText(address);
    else document.execCommand("copy");
    notify(t.copied);
  }
  return h(
    "div",
    { class: "link" },
    field(t.linkFor(seat + 1), input),
    button(t.copy, copy, { look: "primary" }),
  );
}

/** @param {{matchId: string, seat?: number, invitation: string}} wish @param {AbortSignal} signal */
function joinForm(wish, signal) {
  const input = nameInput(recall("name", ""), (name) => remember("name", name));
  const send = h("button", { class: "button primary" }, t.join);
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    send.disabled = true;
    await joinMatch({ ...wish, name: input.value.trim() }, signal).finally(
      () => (send.disabled = false),
    );
    // The invitation is spent: take it out of the address, and open the match as a player.
    history.replaceState(null, "", `#/match/${wish.matchId}`);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  return h("form", { class: "row", onsubmit }, input, send);
}
