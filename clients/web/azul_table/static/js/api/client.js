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
  "INJECTED_FAULT",
  "RATE_LIMITED",
  "TOO_MANY_STREAMS",
  "ANALYSIS_BUSY",
];

/** What the page does for the client. */
export const hooks = {
  /** @type {(online: boolean) => void} */
  connection() {},
  /** @type {(refused: boolean) => Promise<string>} Gives a key, or "" if the person has none. */
  askForKey: async () => "",
};

/**
 * Makes a call once.
 * @template {keyof Azul.Calls} Method
 * @param {Method} method @param {Azul.Calls[Method]["request"]} request @param {AbortSignal} signal
 * @returns {Promise<Azul.Calls[Method]["reply"]>}
 */
export async function callOnce(method, request, signal) {
  const key = recall("key", "");
  const headers = new Headers({ "content-type": "application/json" });
  if (key) headers.set("authorization", `Bearer ${key}`);
  let response, body;
  try {
    const options = { method: "POST", headers, body: JSON.stringify(request), signal };
    response = await fetch(`azul.v1.${method}`, options);
    body = await response.text();
  } catch (error) {
    signal.throwIfAborted();
    throw new ApiError("UNREACHABLE", String(error));
  }
  signal.throwIfAborted();
  if (response.ok) return JSON.parse(body);
  if (!response.headers.get("content-type")?.includes("json")) {
    // Not the API's own answer: a proxy's, perhaps while the server restarts.
    throw new ApiError(response.status > 500 ? "UNREACHABLE" : "", `HTTP ${response.status}`);
  }
  const { code, message, details } = JSON.parse(body);
  const reason = details?.[0]?.debug?.reason ?? (code === "unavailable" ? "UNREACHABLE" : "");
  throw new ApiError(reason, message);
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
      const reply = await callOnce(method, request, signal);
      hooks.connection(true);
      return reply;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      hooks.connection(error.reason !== "UNREACHABLE");
      if (error.passing) await pause(delay);
      else if (error.reason !== "API_KEY_REQUIRED" || !(await replaceKey(key))) throw error;
    }
  }
}

/** @type {Promise<string> | null} */
let asking = null;

/** Asks for a key, once however many calls were refused. @param {string} refused */
async function replaceKey(refused) {
  if (recall("key", "") !== refused) return true;
  asking ??= hooks.askForKey(refused !== "").finally(() => (asking = null));
  const key = await asking;
  remember("key", key);
  return key !== "";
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
