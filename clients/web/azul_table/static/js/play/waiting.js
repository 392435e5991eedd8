// A match that waits for players: links for its host to send, and a seat for a guest to take.

import { isRefusal } from "../api/client.js";
import { joinMatch } from "../api/seats.js";
import { invitationLink, invitationTo, isHost } from "../api/wallet.js";
import { frieze } from "../table/tile.js";
import { describeTerms } from "../text/describe.js";
import { t } from "../text/language.js";
import { button, copyLink, field, isLocal, nameInput } from "../ui/controls.js";
import { h, redraw } from "../ui/dom.js";
import { recall, remember } from "../ui/storage.js";
import { callOff, fillSeat, leave } from "./manage.js";
import { withdrawButton } from "./rematch.js";

/**
 * @param {import("../table/table.js").Table} table @param {Azul.Match} match
 * @param {URLSearchParams} link What the address says about a seat.
 * @param {() => unknown} onSeated Called once the host has given a seat away. @param {AbortSignal} signal
 */
export function showWaiting(table, match, link, onSeated, signal) {
  const open = [...match.seats.keys()].filter((seat) => !match.seats[seat].name);
  const offered = open.find((seat) => String(seat + 1) === link.get("seat"));
  const invitation = link.get("invitation") ?? "";
  const spent = link.has("seat") && offered === undefined;
  const show = (/** @type {string} */ title, /** @type {(HTMLElement | false)[]} */ ...parts) =>
    redraw(table.overlay, frieze(), h("h2", {}, title), h("p", {}, describeTerms(match)), parts);
  const note = (/** @type {string} */ text) => h("p", { class: "muted" }, text);
  table.say(t.waiting);

  if (match.rematchOf && match.status === "MATCH_STATUS_WAITING" && !invitation) {
    const back = h("a", { class: "button", href: `#/match/${match.rematchOf}` }, t.toLastMatch);
    const asked = table.mine.length > 0;
    const withdraw = withdrawButton(match.rematchOf, match.id, signal);
    const fills =
      asked && isHost(match)
        ? open.map((seat) => fillButton(match.id, seat, onSeated, signal))
        : [];
    show(t.waiting, note(t.waitingForRematch), ...fills, asked ? withdraw : back);
  } else if (offered === undefined && (isHost(match) || table.mine.length)) {
    const mayLeave = match.status === "MATCH_STATUS_WAITING";
    const parts = isHost(match)
      ? hostParts(match, open, onSeated, signal)
      : [mayLeave && button(t.leave, () => leave(match, signal), { look: "quiet" })];
    show(isHost(match) ? t.invite : t.waiting, ...parts);
  } else if (spent && invitation) {
    show(t.waiting, note(t.invitationUsed));
  } else {
    const form = joinForm(
      { matchId: match.id, seat: offered, invitation: invitation || invitationTo(match.id) },
      signal,
    );
    // A guest may be typing while another one joins. The name is remembered, and so is the focus.
    show(t.takeSeat, spent && note(t.otherSeatOpen), form);
    const input = form.querySelector("input");
    input?.setSelectionRange(input.value.length, input.value.length);
  }
}

/** @param {Azul.Match} match @param {number[]} open @param {() => unknown} onSeated @param {AbortSignal} signal */
function hostParts({ id, private: secluded }, open, onSeated, signal) {
  const rows = open.map((seat) =>
    h(
      "div",
      { class: "open-seat" },
      linkRow(invitationLink(id, seat), seat),
      fillButton(id, seat, onSeated, signal),
    ),
  );
  const command = h("code", { dir: "ltr" }, "azul web --host ADDRESS --open");
  return [
    ...rows,
    secluded && h("p", { class: "muted" }, t.invitationsWatch),
    isLocal(location.href) && h("p", { class: "muted" }, t.loopbackNote, command),
    button(t.callOff, () => callOff(id, signal), { look: "quiet" }),
  ];
}

/** @param {string} matchId @param {number} seat @param {() => unknown} onSeated @param {AbortSignal} signal */
function fillButton(matchId, seat, onSeated, signal) {
  const fill = () => fillSeat(matchId, seat, signal).then(onSeated);
  return button(t.fillSeat(seat + 1), fill, { look: "quiet fill" });
}

/** @param {string} address @param {number} seat */
function linkRow(address, seat) {
  const input = h("input", { type: "text", readonly: true, dir: "ltr", value: address });
  input.dataset.focus = `link ${seat}`;
  input.addEventListener("focus", () => input.select());
  const copy = button(t.copy, () => copyLink(address), { look: "primary", focus: `copy ${seat}` });
  return h("div", { class: "link" }, field(t.linkFor(seat + 1), input), copy);
}

/** @param {{matchId: string, seat?: number, invitation: string}} wish @param {AbortSignal} signal */
function joinForm(wish, signal) {
  const input = nameInput(recall("name", ""), () => remember("name", input.value));
  input.dataset.focus = "name";
  const send = h("button", { class: "button primary", "data-focus": "join" }, t.join);

  /** @param {string} name */
  async function join(name) {
    try {
      await joinMatch({ ...wish, name }, signal);
    } catch (error) {
      // Another friend with the same link was quicker. Without invitations, any seat will do.
      if (wish.invitation || !isRefusal(error, "SEAT_TAKEN")) throw error;
      await joinMatch({ matchId: wish.matchId, name }, signal);
    }
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    send.disabled = true;
    await join(input.value.trim()).finally(() => (send.disabled = false));
    // The invitation is spent: take it out of the address, and open the match as a player.
    history.replaceState(null, "", `#/match/${wish.matchId}`);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  return h("form", { class: "row", onsubmit }, input, send);
}
