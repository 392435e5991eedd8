import java.util.HashMap;
import java.util.Map;

/**
 * Plays one game, by the move that looks best on its own.
 *
 * <p>To look ahead, copy() the turn's game and play() moves on the copy: see Game.java. For an
 * example, read Search.java. To switch it on, have choose return Search.search(turn).
 */
final class Strategy {
  /** Numbers that can be set without a rebuild, as in azul duel .:fill=5 . Add your own. */
  static final Map<String, Double> OPTIONS = new HashMap<>();

  static {
    OPTIONS.put("fill", 3.0); // what it is worth to fill a line
    OPTIONS.put("c", 8.0); // the search's curiosity: the points a move gains if it is little tried
  }

  Answer choose(Turn turn) {
    Move best = null;
    for (Move move : turn.game().legalMoves()) {
      if (best == null || worth(turn.game(), move) > worth(turn.game(), best)) {
        best = move;
      }
    }
    return new Answer(best, Double.NaN, "worth " + worth(turn.game(), best));
  }

  /** IMPROVE ME. Ideas: Board.points, the bonuses, what a move leaves for the next seat. */
  private double worth(Game game, Move move) {
    if (move.isPlacement() || move.isSend()) { // choices that only some variants have
      return 0;
    }
    int taken = game.tiles(move.source(), move.color());
    int room = game.boards[game.toMove].room(move.line());
    int placed = Math.min(taken, room);
    boolean fillsLine = room > 0 && placed == room;
    return 2 * placed - 3 * (taken - placed) + (fillsLine ? OPTIONS.get("fill") : 0);
  }
}
