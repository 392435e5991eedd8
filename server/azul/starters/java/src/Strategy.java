// turn:  number, seat (from 0), seconds, legalMoves[], state
// state: round, factories[].tiles[], center[], markerInCenter, boards[], bag, lid, position
// board: score, lines[] {color, count}, wall[].spaces[], floor[], hasMarker, floorCost
// move:  take {factory or center, color, line or floor} or place {line, column}, all from 1

/** Plays one game, by the move that looks best on its own. */
final class Strategy {
  Json choose(Json turn) {
    Json best = turn.get("legalMoves").get(0);
    for (Json move : turn.get("legalMoves").items()) {
      if (worth(turn, move) > worth(turn, best)) {
        best = move;
      }
    }
    return best;
  }

  /** IMPROVE ME. Ideas: points on the wall, the bonuses, what a move leaves for the next seat. */
  private int worth(Json turn, Json move) {
    if (!move.has("take")) { // a choice of column, on the gray wall only
      return 0;
    }
    Json take = move.get("take");
    Json state = turn.get("state");
    Json board = state.get("boards").get(turn.get("seat").integer());
    int factory = take.get("factory").integer(); // 0: the center
    int line = take.get("line").integer(); // 0: the floor
    Json source =
        factory == 0 ? state.get("center") : state.get("factories").get(factory - 1).get("tiles");
    int taken = 0;
    for (Json tile : source.items()) {
      taken += tile.text().equals(take.get("color").text()) ? 1 : 0;
    }
    int room = line == 0 ? 0 : line - board.get("lines").get(line - 1).get("count").integer();
    int placed = Math.min(taken, room);
    boolean fillsLine = room > 0 && placed == room;
    return 2 * placed - 3 * (taken - placed) + (fillsLine ? 3 : 0);
  }
}
