// Reads and writes the parameters in the part of the address after `#`, as in `#/replay/ID?step=12`.

/** A viewer in a frame has no address of its own, so it uses that of the page around it. */
const host = window.frameElement ? parent : window;

/** Browsers refuse a page that rewrites its address more than about three times a second. */
const WRITE_MILLISECONDS = 350;

/** @type {{address: string, changes: Record<string, string | undefined>} | undefined} */
let unwritten;
let resting = false;

/** The address's parameters, with the changes that wait to be written, and then those given.
 * @param {Record<string, string | undefined>} changes `undefined` removes one. */
export function parameters(changes = {}) {
  const query = new URLSearchParams(host.location.hash.split("?")[1]);
  const waiting = unwritten?.address === host.location.href ? unwritten.changes : {};
  for (const [name, value] of Object.entries({ ...waiting, ...changes })) {
    if (value === undefined) query.delete(name);
    else query.set(name, value);
  }
  return query;
}

/** The page's address with some parameters changed; `undefined` removes one.
 * @param {Record<string, string | undefined>} changes */
export function addressWith(changes) {
  const query = parameters(changes);
  const address = new URL(host.location.href);
  address.hash = address.hash.slice(1).split("?")[0] + (query.size ? `?${query}` : "");
  return address.href;
}

/** Changes parameters without adding to the history, so that a reload keeps them.
 * @param {Record<string, string | undefined>} changes */
export function keepInAddress(changes) {
  unwritten = { address: host.location.href, changes };
  if (!resting) write();
}

function write() {
  // If the address has changed meanwhile, it belongs to another page now.
  const due = unwritten?.address === host.location.href ? unwritten : undefined;
  unwritten = undefined;
  const address = due && addressWith(due.changes);
  resting = address !== undefined && address !== host.location.href;
  if (!resting) return;
  host.history.replaceState(host.history.state, "", address);
  setTimeout(write, WRITE_MILLISECONDS);
}
