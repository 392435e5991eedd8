import java.util.List;

/**
 * A Monte Carlo search: it finishes the game at random many times, and plays the move after which
 * it ended furthest ahead. Promising moves get more of the playouts (the rule is called UCB1).
 */
final class Search {
  static final int PLAYOUTS = 10_000; // a move. If the clock allows them all, games repeat
  static final double CLOCK_SHARE = 0.5; // the rest is for a busy machine

  static Answer search(Turn turn) {
    double curiosity = Strategy.OPTIONS.get("c");
    long began = System.nanoTime();
    double allowed = turn.seconds() * CLOCK_SHARE * 1e9;
    List<Move> moves = turn.game().legalMoves();
    double[] tries = new double[moves.size()];
    double[] leads = new double[moves.size()];
    int playouts = 0;
    do {
      int i = playouts;
      if (playouts >= moves.size()) {
        i = bestMove(tries, leads, curiosity * Math.sqrt(Math.log(playouts)));
      }
      Game game = turn.game().copy();
      game.play(moves.get(i));
      game.playout(turn.random());
      tries[i]++;
      leads[i] += game.lead(turn.game().toMove);
    } while (++playouts < PLAYOUTS && System.nanoTime() - began < allowed);
    int best = bestMove(tries, leads, -curiosity);
    return new Answer(moves.get(best), leads[best] / tries[best], playouts + " playouts");
  }

  /** The move with the best mean lead, plus doubt for one that was tried only once. */
  private static int bestMove(double[] tries, double[] leads, double doubt) {
    int best = 0;
    double most = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < tries.length && tries[i] > 0; i++) {
      double promise = leads[i] / tries[i] + doubt / Math.sqrt(tries[i]);
      if (promise > most) {
        best = i;
        most = promise;
      }
    }
    return best;
  }
}
