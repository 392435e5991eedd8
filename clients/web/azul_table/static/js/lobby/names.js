// The players of a match in one line. Each long name is cut on its own, so that none hides the rest.

import { t } from "../text/language.js";
import { h } from "../ui/dom.js";

/** @param {{name: string}[]} seats */
export function nameList(seats) {
  const names = seats.map(({ name }) => h("bdi", { class: "name" }, name || t.openSeat));
  return h(
    "span",
    { class: "names" },
    names.flatMap((name, seat) => (seat ? [" · ", name] : [name])),
  );
}
