package azul.client;

import azul.v1.ErrorReason;
import azul.v1.Move;
import azul.v1.Place;
import azul.v1.Send;
import azul.v1.Take;
import io.grpc.Status.Code;
import java.util.Locale;

/** Moves as text. */
public final class Notation {
  /** Each color's letter, at the color's number. */
  private static final String LETTERS = "?BYRKW";

  private Notation() {}

  /** Reads notation such as 3R2, CKF, 2@4 or R&gt;1, in any letter case and ignoring spaces. */
  public static Move parseMove(String text) {
    String word = text.replaceAll("(?U)\\s", "").toUpperCase(Locale.ROOT);
    if (!word.matches("[1-9C][BYRKW][1-5F]|[1-5]@[1-5]|[BYRKW]>[1-9]")) {
      String message = "\"%.20s\" is not a move such as 3R2, CKF, 2@4 or R>1".formatted(text);
      throw new AzulException(
          ErrorReason.ERROR_REASON_MALFORMED_MOVE, Code.INVALID_ARGUMENT, message);
    }
    int first = word.charAt(0) - '0';
    int last = word.charAt(2) - '0';
    if (word.charAt(1) == '@') {
      return Move.newBuilder().setPlace(Place.newBuilder().setLine(first).setColumn(last)).build();
    }
    if (word.charAt(1) == '>') {
      var send = Send.newBuilder().setColorValue(LETTERS.indexOf(word.charAt(0))).setFactory(last);
      return Move.newBuilder().setSend(send).build();
    }
    var take = Take.newBuilder().setColorValue(LETTERS.indexOf(word.charAt(1)));
    take = word.charAt(0) == 'C' ? take.setCenter(true) : take.setFactory(first);
    take = word.charAt(2) == 'F' ? take.setFloor(true) : take.setLine(last);
    return Move.newBuilder().setTake(take).build();
  }

  /** Writes a move in notation. */
  public static String formatMove(Move move) {
    if (move.hasPlace()) {
      return move.getPlace().getLine() + "@" + move.getPlace().getColumn();
    }
    if (move.hasSend()) {
      return letterOf(move.getSend().getColorValue()) + ">" + move.getSend().getFactory();
    }
    Take take = move.getTake();
    return (take.getCenter() ? "C" : String.valueOf(take.getFactory()))
        + letterOf(take.getColorValue())
        + (take.getFloor() ? "F" : String.valueOf(take.getLine()));
  }

  private static char letterOf(int color) {
    return 0 < color && color < LETTERS.length() ? LETTERS.charAt(color) : '?';
  }
}
