// To look ahead, copy turn.game and play() moves on the copy: see game.hpp.
// For an example, read search.hpp. To switch it on, include it and `return search(turn);`.
#include "strategy.hpp"

// Numbers that can be set without a rebuild, as in `azul duel .:fill=5 .`. Add your own.
std::map<std::string, double> options = {
    {"fill", 3},  // what it is worth to fill a line
    {"c", 8},     // the search's curiosity, in points: what a move gains from being little tried
};

// IMPROVE ME. Ideas: board.points(), the bonuses, what a move leaves for the next seat.
static double worth(const Game& game, Move move) {
  if (move.is_placement() || move.is_send()) return 0;  // choices that only some variants have
  const int taken = game.sources[move.source][move.color];
  const int room = game.boards[game.to_move].room(move.line);
  const int placed = std::min(taken, room);
  const bool fills_line = room > 0 && placed == room;
  return 2 * placed - 3 * (taken - placed) + (fills_line ? options["fill"] : 0);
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
