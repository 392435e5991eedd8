// A Monte Carlo search: it finishes the game at random many times, and plays the move after which
// it ended furthest ahead. Promising moves get more of the playouts (the rule is called UCB1).
import { copy, lead, legalMoves, play, playout } from "./game.js";
import { options } from "./strategy.js";
import type { Answer, Turn } from "./types.js";

const PLAYOUTS = 10_000; // a move. If the clock allows them all, games repeat
const CLOCK_SHARE = 0.5; // the rest is for a busy machine

export function search(turn: Turn): Answer {
  const deadline = performance.now() + turn.seconds * CLOCK_SHARE * 1000;
  const moves = legalMoves(turn.game);
  const tries = moves.map(() => 0);
  const leads = moves.map(() => 0);
  let playouts = 0;
  do {
    const doubt = options.c * Math.sqrt(Math.log(playouts));
    const i = playouts < moves.length ? playouts : bestMove(tries, leads, doubt);
    const game = copy(turn.game);
    play(game, moves[i]);
    playout(game, turn.random);
    tries[i]++;
    leads[i] += lead(game, turn.game.toMove);
  } while (++playouts < PLAYOUTS && performance.now() < deadline);
  const best = bestMove(tries, leads, -options.c);
  return { move: moves[best], value: leads[best] / tries[best], note: `${playouts} playouts` };
}

/** The move with the best mean lead, plus `doubt` for one that was tried only once. */
function bestMove(tries: number[], leads: number[], doubt: number): number {
  let best = 0;
  let most = -Infinity;
  for (let i = 0; i < tries.length && tries[i]; i++) {
    const promise = leads[i] / tries[i] + doubt / Math.sqrt(tries[i]);
    if (promise > most) [best, most] = [i, promise];
  }
  return best;
}
