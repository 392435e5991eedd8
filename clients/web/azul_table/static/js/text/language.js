// Chooses the language. `t` always holds the current one's words.

import { recall, remember } from "../ui/storage.js";
import { en } from "./en.js";
import { he } from "./he.js";

const preferred = navigator.languages
  .map((tag) => tag.split("-")[0])
  .find((code) => code === "en" || code === "he");

export const t = { ...(recall("language", preferred) === "he" ? he : en) };

export function otherLanguage() {
  return t.code === "he" ? en : he;
}

export function switchLanguage() {
  Object.assign(t, otherLanguage());
  remember("language", t.code);
}
