// `w` holds the league's words in the table's current language.

import { describeError, isolate } from "../../text/describe.js";
import { t } from "../../text/language.js";
import { en } from "./en.js";
import { he } from "./he.js";

export const w = { ...en };

export function followLanguage() {
  Object.assign(w, t.code === "he" ? he : en);
}

/** The server's own sentence is kept where it says more than the reason does. @param {unknown} error */
export function describeRefusal(error) {
  if (!(error instanceof Error && "reason" in error)) return describeError(error);
  const reason = String(error.reason);
  if (reason === "INVALID_FIELD") return isolate(error.message);
  if (reason in w.reasonsWithDetail)
    return `${w.reasonsWithDetail[reason]} ${isolate(error.message)}`;
  return w.reasons[reason] ?? describeError(error);
}
