package example;

import azul.client.Client;
import azul.v1.CreateMatchRequest;
import azul.v1.Move;
import azul.v1.SeatPlan;
import azul.v1.Start;
import azul.v1.Turn;
import java.util.Collections;
import java.util.Comparator;

/** Joins the match that its argument names, or else plays the server's random bot. */
public final class ExampleBot {
  /** Takes the move that puts the most tiles on a line and the fewest on the floor. */
  static Move choose(Turn turn, Start start) {
    return Collections.max(
        turn.getLegalMovesList(), Comparator.comparing(move -> worth(turn, move)));
  }

  static int worth(Turn turn, Move move) {
    if (!move.hasTake()) {
      return 0; // A choice of column on the gray wall.
    }
    var take = move.getTake();
    var state = turn.getState();
    var tiles =
        take.getCenter()
            ? state.getCenterList()
            : state.getFactories(take.getFactory() - 1).getTilesList();
    int taken = Collections.frequency(tiles, take.getColor());
    int line = take.getLine();
    int room =
        take.getFloor() ? 0 : line - state.getBoards(turn.getSeat()).getLines(line - 1).getCount();
    int fit = Math.min(taken, room);
    return 2 * fit - 3 * (taken - fit) - (room - fit);
  }

  public static void main(String[] args) {
    try (var client = new Client()) {
      var againstRandom =
          CreateMatchRequest.newBuilder()
              .addSeats(SeatPlan.newBuilder())
              .addSeats(SeatPlan.newBuilder().setBot("random"))
              .build();
      String matchId =
          args.length > 0 ? args[0] : client.createMatch(againstRandom).getMatch().getId();
      var seat = client.join(matchId, "Java");
      var result = seat.play(ExampleBot::choose);
      System.out.printf("Scored %d in seat %d%n", result.getScores(seat.index()), seat.index() + 1);
    }
  }
}
