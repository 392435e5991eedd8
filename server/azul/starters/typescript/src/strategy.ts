// Run `npm install` once to have the types checked, and to use all of TypeScript.
import type { Move, Turn } from "./protocol.js";

/** Plays the move that looks best on its own. */
export function choose(turn: Turn): Move {
  const worths = turn.legalMoves.map((move) => worth(turn, move));
  return turn.legalMoves[worths.indexOf(Math.max(...worths))];
}

/** IMPROVE ME. Ideas: points on the wall, the bonuses, what a move leaves for the next seat. */
function worth(turn: Turn, move: Move): number {
  if (!move.take) return 0; // a choice of column, on the gray wall only
  const { factory, color, line } = move.take;
  const source = factory ? turn.state.factories[factory - 1].tiles : turn.state.center;
  const taken = source.filter((tile) => tile === color).length;
  const room = line ? line - turn.state.boards[turn.seat].lines[line - 1].count : 0;
  const placed = Math.min(taken, room);
  const fillsLine = room > 0 && placed === room;
  return 2 * placed - 3 * (taken - placed) + (fillsLine ? 3 : 0);
}
