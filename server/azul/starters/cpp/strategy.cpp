// To look ahead, copy turn.game and play() moves on the copy: see game.hpp.
// For an example, read search.hpp. To switch it on, include it and `return search(turn);`.
#include "strategy.hpp"

// IMPROVE ME. Ideas: board.points(), the bonuses, what a move leaves for the next seat.
static int worth(const Game& game, Move move) {
  if (move.is_placement()) return 0;  // a choice of column, on the gray wall only
  const int taken = game.sources[move.source][move.color];
  const int room = game.boards[game.to_move].room(move.line);
  const int placed = std::min(taken, room);
  const bool fills_line = room > 0 && placed == room;
  return 2 * placed - 3 * (taken - placed) + (fills_line ? 3 : 0);
}

// Plays the move that looks best on its own.
Answer choose(const Turn& turn) {
  const std::vector<Move> moves = turn.game.legal_moves();
  Move best = moves[0];
  for (const Move move : moves) {
    if (worth(turn.game, move) > worth(turn.game, best)) best = move;
  }
  return {best, std::nullopt, "worth " + std::to_string(worth(turn.game, best))};
}
