// Picks from a match's frames the moments that a replay stops at.

/**
 * `move` counts the moves before this one, and is set only on a move.
 * @typedef {Azul.Frame & {move?: number}} Step
 */

/** The frames without the moves and deals that were taken back. @param {Azul.Frame[]} frames */
export function standingFrames(frames) {
  /** @type {Azul.Frame[]} */
  let standing = [];
  for (const frame of frames) {
    const { takenBack } = frame.event;
    if (!takenBack) {
      standing.push(frame);
      continue;
    }
    standing = standing.flatMap(({ event, state }) => {
      if (event.number < takenBack.firstEvent) return { event, state };
      // A forfeit or a change of seat stays, in the game as it now stands.
      return event.moved || event.dealt || event.warned ? [] : { event, state: frame.state };
    });
  }
  return standing;
}

/** A game that begins with no deal begins with its first state.
 * @param {Azul.ReplayResponse} replay @returns {Step[]} */
export function stepsOf({ start, frames }) {
  /** @type {Step[]} */
  const steps = [];
  const forfeited = new Set();
  let moves = 0;
  for (const { event, state } of standingFrames(frames)) {
    if (event.forfeited) forfeited.add(event.forfeited.seat);
    if (event.moved) {
      const replaced = forfeited.has(event.moved.seat) || steps.at(-1)?.event.warned;
      // A record doesn't say who chose each move, but after a forfeit or a warning it is the referee.
      const chooser = replaced ? "CHOOSER_REFEREE" : event.moved.chooser;
      steps.push({ event: { ...event, moved: { ...event.moved, chooser } }, state, move: moves++ });
    } else if (
      event.dealt ||
      event.forfeited ||
      event.warned ||
      event.ended ||
      (event.reassigned && steps.length)
    ) {
      steps.push({ event, state });
    }
  }
  return steps[0]?.event.dealt
    ? steps
    : [{ event: { number: 0, text: "" }, state: start }, ...steps];
}
