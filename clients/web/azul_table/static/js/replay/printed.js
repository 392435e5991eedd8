// Shows what a bot printed. A language model's bot prints its exchange with the model, with a line
// such as `[user]` before each message, and that is shown as the conversation that it is.

import { t } from "../text/language.js";
import { h } from "../ui/dom.js";

const HEADING = /^\[(system|user|reasoning|assistant|outage)\]\r?\n/m;

/** What comes before the first message has no role. @param {string} stderr */
function messagesIn(stderr) {
  const parts = ["", ...stderr.split(HEADING)];
  return parts.flatMap((text, index) =>
    index % 2 && text ? { role: parts[index - 1], text } : [],
  );
}

/** @param {string} stderr */
export function drawPrinted(stderr) {
  const messages = messagesIn(stderr);
  const prompt = messages.find(({ role }) => role === "user");
  return messages.map((message) => {
    const { role, text } = message;
    const title = role === "user" && message !== prompt ? t.roles.correction : t.roles[role];
    const box = { dir: "ltr", tabindex: 0, role: "group", "aria-label": title ?? t.stderr };
    if (!role) return h("pre", box, text);
    // The prompt and the reasoning are long, so they wait to be asked for.
    const open = message !== prompt && role !== "system" && role !== "reasoning";
    return h(
      "details",
      { "data-role": role, open },
      h("summary", {}, title),
      h("pre", box, text.trimEnd()),
    );
  });
}

/** A model's last reply, or else all that was printed. @param {string} stderr */
export function gistOf(stderr) {
  return messagesIn(stderr).findLast(({ role }) => role === "assistant")?.text ?? stderr;
}
