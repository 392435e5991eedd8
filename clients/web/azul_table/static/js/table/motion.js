// Flies tiles across the table and paces a story, unless it is skipped or nobody is looking.

import { h } from "../ui/dom.js";

/** A tile as it lay before the table was redrawn.
 * @typedef {{color: string, x: number, y: number, size: number}} Origin */

const FLIGHT = 520;
const reduced = matchMedia("(prefers-reduced-motion: reduce)");

export class Motion {
  layer = h("div", { class: "flights", "aria-hidden": "true" });
  /** How many times faster than normal. */
  speed = 1;
  #skipping = false;
  /** @type {Set<() => void>} */
  #waiting = new Set();

  /** Ends what is under way, and passes over all that follows until `resume`. */
  skip() {
    this.#skipping = true;
    for (const wake of this.#waiting) wake();
    for (const animation of this.layer.getAnimations({ subtree: true })) animation.finish();
  }

  resume() {
    this.#skipping = false;
  }

  get #unseen() {
    return this.#skipping || document.hidden || !this.layer.isConnected;
  }

  /** Leaves time to read, with reduced motion too. @param {number} milliseconds */
  async wait(milliseconds) {
    if (this.#unseen) return;
    await new Promise((resolve) => {
      const wake = () => resolve(this.#waiting.delete(wake));
      this.#waiting.add(wake);
      setTimeout(wake, milliseconds / this.speed);
    });
  }

  /** Scrolls to an element that a small screen doesn't show. @param {Element} element */
  reveal(element) {
    if (this.#unseen) return;
    element.scrollIntoView({ block: "nearest", behavior: reduced.matches ? "instant" : "smooth" });
  }

  /** @param {HTMLElement} element @returns {Origin} */
  locate(element, color = element.dataset.color ?? "") {
    const [box, layer] = [element.getBoundingClientRect(), this.layer.getBoundingClientRect()];
    const [x, y] = [box.x + box.width / 2 - layer.x, box.y + box.height / 2 - layer.y];
    return { color, x, y, size: Math.min(box.width, box.height) };
  }

  /**
   * Flies a tile to one that is already drawn, which hides until then; or to any other element,
   * into which it vanishes.
   * @param {Origin} from @param {HTMLElement} target
   */
  async fly(from, target, delay = 0) {
    if (this.#unseen || reduced.matches) return;
    const to = this.locate(target);
    const distance = Math.hypot(to.x - from.x, to.y - from.y);
    if (distance < 1) return;
    const lands = target.classList.contains("tile");
    const flyer = h("span", { class: "tile", "data-color": from.color });
    flyer.style.setProperty("--tile", `${to.size}px`);
    this.layer.append(flyer);
    if (lands) target.style.opacity = "0";

    const at = (/** @type {Origin} */ { x, y }) => `${x - to.size / 2}px ${y - to.size / 2}px`;
    const lift = 1 + Math.min(distance / 1500, 0.25);
    const flight = flyer.animate(
      {
        translate: [at(from), at(to)],
        scale: [from.size / to.size, ((from.size / to.size + 1) / 2) * lift, 1].map(String),
        opacity: [1, 1, lands ? 1 : 0],
      },
      {
        duration: FLIGHT / this.speed,
        delay: delay / this.speed,
        easing: "cubic-bezier(.45, 0, .2, 1)",
        fill: "both",
      },
    );
    await flight.finished;
    flyer.remove();
    target.style.opacity = "";
  }

  /** Flies tiles one after another to their targets, and any that are left over to `rest`.
   * @param {Origin[]} origins @param {HTMLElement[]} targets @param {HTMLElement} rest */
  flyAll(origins, targets, rest, stagger = 55) {
    return Promise.all(
      origins.map((from, index) => this.fly(from, targets[index] ?? rest, index * stagger)),
    );
  }
}
