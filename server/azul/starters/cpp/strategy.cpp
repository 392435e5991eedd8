// turn:  number, seat (from 0), seconds, legalMoves[], state
// state: round, factories[].tiles[], center[], markerInCenter, boards[], bag, lid, position
// board: score, lines[] {color, count}, wall[].spaces[], floor[], hasMarker, floorCost
// move:  take {factory or center, color, line or floor} or place {line, column}, all from 1
#include <algorithm>

#include "json.hpp"

// IMPROVE ME. Ideas: points on the wall, the bonuses, what a move leaves for the next seat.
static int worth(const Json& turn, const Json& move) {
  if (!move.has("take")) return 0;  // a choice of column, on the gray wall only
  const Json& take = move["take"];
  const Json& state = turn["state"];
  const Json& board = state["boards"][turn["seat"].integer()];
  const int factory = take["factory"].integer();  // 0: the center
  const int line = take["line"].integer();        // 0: the floor
  const Json& source = factory ? state["factories"][factory - 1]["tiles"] : state["center"];
  int taken = 0;
  for (const Json& tile : source.items) taken += tile.text() == take["color"].text();
  const int room = line ? line - board["lines"][line - 1]["count"].integer() : 0;
  const int placed = std::min(taken, room);
  const bool fills_line = room > 0 && placed == room;
  return 2 * placed - 3 * (taken - placed) + (fills_line ? 3 : 0);
}

// Plays the move that looks best on its own.
const Json& choose(const Json& turn) {
  const auto& moves = turn["legalMoves"].items;
  return *std::max_element(moves.begin(), moves.end(), [&](const Json& a, const Json& b) {
    return worth(turn, a) < worth(turn, b);
  });
}
