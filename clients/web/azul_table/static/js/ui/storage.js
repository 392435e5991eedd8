// Keeps small values across reloads, or for as long as the page lives where storage is refused.

const PREFIX = "azul.1.";

/** @type {Map<string, string>} */
const unstored = new Map();

/** @template T @param {string} name @param {T} otherwise @returns {T} */
export function recall(name, otherwise) {
  try {
    return JSON.parse(unstored.get(name) ?? localStorage.getItem(PREFIX + name) ?? "");
  } catch {
    return otherwise;
  }
}

/** @param {string} name @param {unknown} value */
export function remember(name, value) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    unstored.set(name, JSON.stringify(value));
  }
}

/** @param {string} name */
export function forget(name) {
  unstored.delete(name);
  try {
    localStorage.removeItem(PREFIX + name);
  } catch {
    // Storage is refused, so nothing was in it.
  }
}

/** What follows `start` in each name that begins with it. @param {string} start */
export function namesAfter(start) {
  const names = new Set(unstored.keys());
  try {
    for (const key of Object.keys(localStorage))
      if (key.startsWith(PREFIX)) names.add(key.slice(PREFIX.length));
  } catch {
    // Storage is refused, so nothing is in it.
  }
  return [...names]
    .filter((name) => name.startsWith(start))
    .map((name) => name.slice(start.length));
}
