// A Monte Carlo search: it finishes the game at random many times, and plays the move after which
// it ended furthest ahead. Promising moves get more of the playouts (the rule is called UCB1).
#pragma once

#include <chrono>
#include <cmath>

#include "strategy.hpp"

constexpr int PLAYOUTS = 10000;      // a move. If the clock allows them all, games repeat
constexpr double CLOCK_SHARE = 0.5;  // the rest is for a busy machine

inline Answer search(const Turn& turn) {
  using Clock = std::chrono::steady_clock;
  const double curiosity = options["c"];
  const auto began = Clock::now();
  const std::chrono::duration<double> allowed(turn.seconds * CLOCK_SHARE);
  const std::vector<Move> moves = turn.game.legal_moves();
  std::vector<double> tries(moves.size()), leads(moves.size());

  // The move with the best mean lead, plus `doubt` for one that was tried only once.
  const auto best_move = [&](double doubt) {
    size_t best = 0;
    double most = -INFINITY;
    for (size_t i = 0; i < moves.size() && tries[i]; i++) {
      const double promise = leads[i] / tries[i] + doubt / std::sqrt(tries[i]);
      if (promise > most) best = i, most = promise;
    }
    return best;
  };

  int playouts = 0;
  do {
    const bool all_tried = playouts >= int(moves.size());
    const size_t i = all_tried ? best_move(curiosity * std::sqrt(std::log(playouts))) : playouts;
    Game game = turn.game;
    game.play(moves[i]);
    game.playout(turn.random);
    tries[i]++;
    leads[i] += game.lead(turn.game.to_move);
  } while (++playouts < PLAYOUTS && Clock::now() - began < allowed);

  const size_t best = best_move(-curiosity);
  return {moves[best], leads[best] / tries[best], std::to_string(playouts) + " playouts"};
}
