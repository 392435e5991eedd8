// Who is at this browser: signing in, up and out, and the links that follow from that.

import { ApiError, isRefusal, randomText } from "../api/client.js";
import { frieze } from "../table/tile.js";
import { t } from "../text/language.js";
import { parameters } from "../ui/address.js";
import { button, field, nameInput, nameTag, notify } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { callLeague } from "./calls.js";
import { stopUploads } from "./entrant/upload.js";
import { entrantAddress, tab } from "./parts.js";
import { describeRefusal, w } from "./text/words.js";
import {
  dropToken,
  keepToken,
  ownToken,
  recallInTab,
  rememberInTab,
  signOut,
  useToken,
} from "./token.js";

/** The league's terms. A token that was revoked meanwhile is dropped. @param {AbortSignal} signal */
export async function readLeague(signal) {
  try {
    return await callLeague("GetLeague", {}, signal);
  } catch (error) {
    if (!isRefusal(error, "WRONG_TOKEN")) throw error;
    dropToken();
    notify(w.reasons.LINK_VOID, 8000);
    return callLeague("GetLeague", {}, signal);
  }
}

/** A token that is refused leaves the tab signed in as it was.
 * @param {string} token @param {AbortSignal} signal */
export async function signIn(token, signal) {
  const refused = new ApiError("LINK_VOID", "");
  if (!/^[!-~]+$/.test(token)) throw refused;
  const before = ownToken();
  stopUploads(token);
  useToken(token);
  try {
    const league = await callLeague("GetLeague", {}, signal);
    keepToken();
    return league;
  } catch (error) {
    if (ownToken() === token) useToken(before);
    throw isRefusal(error, "WRONG_TOKEN") ? refused : error;
  }
}

/** @param {Azul.GetLeagueResponse} league */
export function isStaff({ organizer, assistant }) {
  return organizer || assistant;
}

/** @param {Azul.GetLeagueResponse} league */
export function homeOf(league) {
  return isStaff(league) ? "#/organizer" : entrantAddress(league.entrant);
}

/** The page for signing in, which then leads back to this one. */
export function signInAddress() {
  const next = wantedPage();
  return next ? `#/enter?${new URLSearchParams({ next })}` : "#/enter";
}

/** The page that someone who signs in here was on the way to. Empty for their own. */
function wantedPage() {
  const next = location.hash.startsWith("#/enter") ? parameters().get("next") : location.hash;
  return next && /^#\/(game|entrant|start)\b/.test(next) ? next : "";
}

/** Sends the browser to the league's OpenID provider. @param {AbortSignal} signal */
async function visitProvider(signal) {
  const secret = randomText();
  const { url, state } = await callLeague("StartSignIn", { secret }, signal);
  rememberInTab("signIn", { secret, state, next: wantedPage() });
  location.assign(url);
}

/** Ends a sign-in, if the provider has just sent the browser back. Gives the page to go on to.
 * @param {AbortSignal} signal */
export async function returnFromProvider(signal) {
  const query = new URLSearchParams(location.search);
  if (!query.has("state")) return undefined;
  history.replaceState(null, "", `${location.pathname}#/enter`);
  /** @type {{secret: string, state: string, next: string} | undefined} */
  const begun = recallInTab("signIn");
  rememberInTab("signIn", null);
  const code = query.get("code");
  if (!code || begun?.state !== query.get("state")) throw new ApiError("SIGN_IN_FAILED", "");
  try {
    const { token } = await callLeague("FinishSignIn", { secret: begun.secret, code }, signal);
    const home = homeOf(await signIn(token, signal));
    return begun.next || home;
  } catch (error) {
    if (!isRefusal(error, "WRONG_TOKEN", "NOT_IN_LEAGUE")) throw error;
    throw new ApiError("SIGN_IN_REFUSED", /** @type {ApiError} */ (error).message);
  }
}

/** A browser sends no server the part after `#`, so the token stays out of logs. @param {string} token */
export function personalLink(token) {
  return new URL(`#/join/${token}`, location.href).href;
}

/** @param {Azul.GetLeagueResponse} league @param {() => void} redraw */
export function navigation(league, redraw) {
  const here = location.hash.split("?")[0] || "#/";
  const signedIn = isStaff(league) || league.entrant !== "";
  const home = homeOf(league);
  const own = league.organizer ? w.organizer : league.assistant ? w.staff : w.myEntry;
  const leave = () => (stopUploads(), signOut(), redraw());
  return h(
    "nav",
    { class: "tabs" },
    tab("#/", w.leaderboard, here === "#/"),
    signedIn && tab(home, own, here === home || here.startsWith(`${home}/`)),
    tab("#/start", w.getStarted, here === "#/start"),
    h(
      "div",
      { class: "row caller" },
      league.member && h("small", { class: "muted" }, nameTag(league.member)),
      signedIn
        ? button(w.signOut, leave, { look: "quiet" })
        : tab(signInAddress(), w.signIn, here === "#/enter"),
    ),
  );
}

/** The forms for signing in and up.
 * @param {Azul.GetLeagueResponse} league @param {() => void} redraw @param {AbortSignal} signal */
export function entrance(league, redraw, signal) {
  /** @param {string} token */
  async function enter(token) {
    const home = homeOf(await signIn(token, signal));
    const next = wantedPage() || home;
    if (next === location.hash) redraw();
    else location.hash = next;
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
    league.openid && form([], w.signInByProvider, () => visitProvider(signal)),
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
