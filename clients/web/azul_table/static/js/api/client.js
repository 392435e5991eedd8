// Calls the server: the Connect protocol is one POST of JSON, so `fetch` is all that it takes.

import { recall, remember } from "../ui/storage.js";

export class ApiError extends Error {
  /** @param {string} reason A name from `ErrorReason`, or UNREACHABLE. @param {string} message */
  constructor(reason, message) {
    super(message);
    this.reason = reason;
  }

  /** Whether the same call may well succeed in a moment. */
  get passing() {
    return PASSING.includes(this.reason);
  }
}

const PASSING = [
  "UNREACHABLE",
  "SHUTTING_DOWN",
  "DATABASE_UNAVAILABLE",
  "INJECTED_FAULT",
  "RATE_LIMITED",
  "TOO_MANY_STREAMS",
  "ANALYSIS_BUSY",
];

/** The reasons that mean that no match can go on for now. */
const AWAY = ["UNREACHABLE", "SHUTTING_DOWN", "DATABASE_UNAVAILABLE"];

/** A connection can die with no error, so a call that has no answer by then is given up. */
const PATIENCE_SECONDS = 5;

/** @type {Partial<Record<keyof Azul.Calls, number>>} For calls that may wait for a bot, or are large. */
const LONGER_PATIENCE = {
  "BotService/Analyze": 60,
  "BotService/ListBots": 30,
  "BotService/ReviewMove": 60,
  "LeagueService/FinishSignIn": 60,
  "LeagueService/ForgetMember": 600,
  "LeagueService/GetGame": 30,
  "LeagueService/GetOverview": 30,
  "LeagueService/GetSource": 120,
  "LeagueService/GetSources": 600,
  "LeagueService/Invite": 120,
  "LeagueService/ReviewGameMove": 60,
  "LeagueService/StartFinal": 60,
  "LeagueService/StartGrading": 60,
  "LeagueService/StartSignIn": 30,
  "LeagueService/Submit": 120,
  "LeagueService/VoidGame": 60,
  "MatchService/CreateMatch": 30,
  "MatchService/ReassignSeat": 30,
  "MatchService/Rematch": 30,
  "MatchService/Replay": 60,
  "RulesService/GetPuzzle": 60,
  "RulesService/ReadRecords": 60,
};

/** Whether the server answered the last call. It fires `change`. */
export const connection = new (class extends EventTarget {
  online = true;

  /** @param {boolean} online */
  report(online) {
    if (online === this.online) return;
    this.online = online;
    this.dispatchEvent(new Event("change"));
  }
})();

/** What the page does for the client. */
export const hooks = {
  /** @type {(refused: boolean) => Promise<string>} Gives a key, or "" if the person has none. */
  askForKey: async () => "",
  /** The key that calls carry. */
  key: () => recall("key", ""),
};

/**
 * Makes a call once.
 * @template {keyof Azul.Calls} Method
 * @param {Method} method @param {Azul.Calls[Method]["request"]} request @param {AbortSignal} signal
 * @returns {Promise<Azul.Calls[Method]["reply"]>}
 */
export async function callOnce(method, request, signal) {
  const waiting = "waitSeconds" in request ? Number(request.waitSeconds) : 0;
  const seconds = waiting + (LONGER_PATIENCE[method] ?? PATIENCE_SECONDS);
  try {
    const reply = await post(method, request, signal, seconds);
    connection.report(true);
    return reply;
  } catch (error) {
    if (error instanceof ApiError) connection.report(!AWAY.includes(error.reason));
    throw error;
  }
}

/** @param {string} method @param {object} request @param {AbortSignal} signal @param {number} seconds */
async function post(method, request, signal, seconds) {
  const key = hooks.key();
  const headers = new Headers({ "content-type": "application/json" });
  if (key) headers.set("authorization", `Bearer ${key}`);
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), seconds * 1000);
  let response, body;
  try {
    const either = AbortSignal.any([signal, patience.signal]);
    const options = { method: "POST", headers, body: JSON.stringify(request), signal: either };
    response = await fetch(`azul.v1.${method}`, options);
    body = await response.text();
  } catch (error) {
    signal.throwIfAborted();
    throw new ApiError("UNREACHABLE", String(error));
  } finally {
    clearTimeout(timer);
  }
  signal.throwIfAborted();
  if (!response.headers.get("content-type")?.includes("json")) {
    // Not the API's own answer: a proxy's, perhaps while the server restarts, or a Wi-Fi portal's.
    const passing = response.ok || response.status > 500;
    throw new ApiError(passing ? "UNREACHABLE" : "", `HTTP ${response.status}`);
  }
  if (response.ok) return JSON.parse(body);
  const { code, message } = JSON.parse(body);
  const reason =
    response.headers.get("azul-reason") ?? (code === "unavailable" ? "UNREACHABLE" : "");
  throw new ApiError(reason, message ?? `HTTP ${response.status}`);
}

/**
 * Makes a call, and repeats it until the server answers. That is safe for a call that changes
 * something as long as it carries a request id.
 * @template {keyof Azul.Calls} Method
 * @param {Method} method @param {Azul.Calls[Method]["request"]} request @param {AbortSignal} signal
 * @returns {Promise<Azul.Calls[Method]["reply"]>}
 */
export async function call(method, request, signal) {
  for (let delay = 250; ; delay = Math.min(2 * delay, 3000)) {
    const key = recall("key", "");
    try {
      return await callOnce(method, request, signal);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.passing) await pause(delay);
      else if (error.reason !== "API_KEY_REQUIRED" || !(await replaceKey(key, signal))) throw error;
    }
  }
}

/** @param {unknown} error @param {string[]} reasons */
export function isRefusal(error, ...reasons) {
  return error instanceof ApiError && reasons.includes(error.reason);
}

/** @type {Promise<{key: string, left: boolean}> | null} `left` if its page was left meanwhile. */
let asking = null;

/** Asks for a key, once however many calls were refused, and says whether to try again.
 * @param {string} refused @param {AbortSignal} signal */
async function replaceKey(refused, signal) {
  if (recall("key", "") !== refused) return true;
  asking ??= hooks
    .askForKey(refused !== "")
    .then((key) => ({ key, left: signal.aborted }))
    .finally(() => (asking = null));
  const { key, left } = await asking;
  if (key) remember("key", key);
  // A prompt that was closed along with its page is no answer for the next page. And while the
  // prompt was open, another tab may have been given the key.
  return key !== "" || left || recall("key", "") !== refused;
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** A token or a request id. `crypto.randomUUID` is missing on plain HTTP, as in a home network. */
export function randomText() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
