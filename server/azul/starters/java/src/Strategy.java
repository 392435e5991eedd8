/**
 * Plays one game, by the move that looks best on its own.
 *
 * <p>To look ahead, copy() the turn's game and play() moves on the copy: see Game.java. For an
 * example, read Search.java. To switch it on, have choose return Search.search(turn).
 */
final class Strategy {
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
  private int worth(Game game, Move move) {
    if (move.isPlacement()) { // a choice of column, on the gray wall only
      return 0;
    }
    int taken = game.tiles(move.source(), move.color());
    int room = game.boards[game.toMove].room(move.line());
    int placed = Math.min(taken, room);
    boolean fillsLine = room > 0 && placed == room;
    return 2 * placed - 3 * (taken - placed) + (fillsLine ? 3 : 0);
  }
}
