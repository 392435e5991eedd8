// The players of a match in one line. Each long name is cut on its own, so that none hides the rest.

import { seatName } from "../text/describe.js";
import { t } from "../text/language.js";
import { nameTag } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @param {Azul.Seat[]} seats */
export function nameList(seats) {
  const names = seats.map((seat) => nameTag(seatName(seat) || t.openSeat));
  return h(
    "span",
    { class: "names" },
    names.flatMap((name, seat) => (seat ? [" · ", name] : [name])),
  );
}
