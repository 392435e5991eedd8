// Who is at this browser: signing in, up and out, and the links that follow from that.

import { ApiError, isRefusal, randomText } from "../api/client.js";
import { frieze } from "../table/tile.js";
import { t } from "../text/language.js";
import { button, field, nameInput, notify } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { forget, recall, remember } from "../ui/storage.js";
import { callLeague } from "./calls.js";
import { entrantAddress } from "./parts.js";
import { describeRefusal, w } from "./text/words.js";

/** The league's terms. A token that was revoked meanwhile is dropped. @param {AbortSignal} signal */
export async function readLeague(signal) {
  try {
    return await callLeague("GetLeague", {}, signal);
  } catch (error) {
    if (!isRefusal(error, "WRONG_TOKEN")) throw error;
    forget("key");
    notify(w.reasons.LINK_VOID, 8000);
    return callLeague("GetLeague", {}, signal);
  }
}

/** A token that is refused leaves the browser signed in as it was.
 * @param {string} token @param {AbortSignal} signal */
export async function signIn(token, signal) {
  const refused = new ApiError("LINK_VOID", "");
  if (!/^[!-~]+$/.test(token)) throw refused;
  const before = recall("key", "");
  remember("key", token);
  try {
    return await callLeague("GetLeague", {}, signal);
  } catch (error) {
    remember("key", before);
    throw isRefusal(error, "WRONG_TOKEN") ? refused : error;
  }
}

/** @param {Azul.GetLeagueResponse} league */
export function homeOf({ organizer, entrant }) {
  return organizer ? "#/organizer" : entrantAddress(entrant);
}

/** A browser sends no server the part after `#`, so the token stays out of logs. @param {string} token */
export function personalLink(token) {
  return new URL(`#/join/${token}`, location.href).href;
}

/** @param {Azul.GetLeagueResponse} league @param {() => void} redraw */
export function navigation(league, redraw) {
  const here = location.hash.split("?")[0] || "#/";
  /** @param {string} href @param {string} label */
  const tab = (href, label) => h("a", { href, "aria-current": href === here && "page" }, label);
  const signedIn = league.organizer || league.entrant !== "";
  const signOut = () => (forget("key"), redraw());
  return h(
    "nav",
    { class: "tabs" },
    tab("#/", w.leaderboard),
    signedIn && tab(homeOf(league), league.organizer ? w.organizer : w.myEntry),
    signedIn ? button(w.signOut, signOut, { look: "quiet" }) : tab("#/enter", w.signIn),
  );
}

/** The forms for signing in and up.
 * @param {Azul.GetLeagueResponse} league @param {() => void} redraw @param {AbortSignal} signal */
export function entrance(league, redraw, signal) {
  /** @param {string} token */
  async function enter(token) {
    const home = homeOf(await signIn(token, signal));
    if (home === location.hash) redraw();
    else location.hash = home;
  }

  const link = h("input", { type: "password", required: true, autocomplete: "off", dir: "ltr" });
  const code = h("input", { type: "text", required: true, autocomplete: "off", dir: "auto" });
  const name = nameInput("", () => {}, t.name);
  // Made here, so that a call whose answer was lost can be repeated.
  const token = randomText();
  return h(
    "section",
    { class: "card entrance" },
    frieze(),
    h("h1", { dir: "auto" }, league.name),
    !league.publicLeaderboard && h("p", { class: "muted" }, w.entrantsOnly),
    form([field(w.yourLink, link)], w.signIn, () =>
      enter(link.value.trim().split("#/join/").at(-1) ?? ""),
    ),
    league.signUp && h("h2", {}, w.newHere),
    league.signUp &&
      form([field(t.name, name), field(w.code, code)], w.signUp, async () => {
        try {
          await callLeague("SignUp", { name: name.value, code: code.value, token }, signal);
        } catch (error) {
          throw isRefusal(error, "WRONG_TOKEN") ? new ApiError("WRONG_CODE", "") : error;
        }
        await enter(token);
      }),
  );
}

/** @param {HTMLElement[]} fields @param {string} verb @param {() => Promise<void>} send */
function form(fields, verb, send) {
  const problem = h("p", { class: "problem", role: "alert" });
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    try {
      await send();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      problem.textContent = describeRefusal(error);
    }
  }
  const submit = h("button", { class: "button primary" }, verb);
  return h("form", { class: "stack", onsubmit }, fields, problem, submit);
}
