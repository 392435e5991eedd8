// What a strategy gets, and what it gives back.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "game.hpp"

struct Turn {
  Game game;       // your seat is game.to_move
  double seconds;  // the referee's limit for this move, or infinity. Leave a margin
  Random& random;  // seeded for this game and seat, so that games repeat
};

// Only you see the value and the note: try `azul match . greedy --verbose`.
struct Answer {
  Move move;
  std::optional<double> value;  // the final lead in points that you expect
  std::string note;
};

extern std::map<std::string, double> options;

Answer choose(const Turn& turn);
