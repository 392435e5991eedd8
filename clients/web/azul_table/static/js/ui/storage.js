// Keeps small values across reloads, or for as long as the page lives where storage is refused.

/** @type {Map<string, string>} */
const unstored = new Map();

/** @template T @param {string} name @param {T} otherwise @returns {T} */
export function recall(name, otherwise) {
  try {
    return JSON.parse(unstored.get(name) ?? localStorage.getItem(`azul.1.${name}`) ?? "");
  } catch {
    return otherwise;
  }
}

/** @param {string} name @param {unknown} value */
export function remember(name, value) {
  try {
    localStorage.setItem(`azul.1.${name}`, JSON.stringify(value));
  } catch {
    unstored.set(name, JSON.stringify(value));
  }
}
