// To look ahead, copy(turn.game) and play() moves on the copy: see game.ts.
// For an example, read search.ts. To switch it on, import it and `return search(turn)`.
// Run `npm install` once to have the types checked, and to use all of TypeScript.
import { legalMoves, room } from "./game.js";
import type { Answer, Game, Move, Turn } from "./types.js";

/** Numbers that can be set without a rebuild, as in `azul duel .:fill=5 .`. Add your own. */
export const options = {
  fill: 3, // what it is worth to fill a line
  c: 8, // the search's curiosity, in points: what a move gains from being little tried
};

/** Plays the move that looks best on its own. */
export function choose(turn: Turn): Answer {
  const moves = legalMoves(turn.game);
  const worths = moves.map((move) => worth(turn.game, move));
  const most = Math.max(...worths);
  return { move: moves[worths.indexOf(most)], note: `worth ${most}` };
}

/** IMPROVE ME. Ideas: points() on the wall, the bonuses, what a move leaves for the next seat. */
function worth(game: Game, move: Move): number {
  if (move.kind !== "take") return 0; // choices that only some variants have
  const taken = game.sources[move.source][move.color];
  const free = room(game.boards[game.toMove], move.line);
  const placed = Math.min(taken, free);
  const fillsLine = free > 0 && placed === free;
  return 2 * placed - 3 * (taken - placed) + (fillsLine ? options.fill : 0);
}
