package azul.client;

import azul.v1.Answer;
import azul.v1.Attach;
import azul.v1.ErrorReason;
import azul.v1.MatchServiceGrpc;
import azul.v1.PlayRequest;
import azul.v1.PlayResponse;
import azul.v1.Result;
import azul.v1.Start;
import azul.v1.Turn;
import io.grpc.StatusException;
import java.util.Set;

/** A bot's game, over as many Play streams as it takes. */
final class Conversation {
  /** The refusals after which the match goes on without the answer, or asks again. */
  private static final Set<ErrorReason> HARMLESS =
      Set.of(
          ErrorReason.ERROR_REASON_WRONG_TURN,
          ErrorReason.ERROR_REASON_NOT_YOUR_TURN,
          ErrorReason.ERROR_REASON_TIME_EXPIRED,
          ErrorReason.ERROR_REASON_SEAT_FORFEITED,
          ErrorReason.ERROR_REASON_MATCH_OVER,
          ErrorReason.ERROR_REASON_MATCH_PAUSED,
          ErrorReason.ERROR_REASON_STORAGE_FAILED);

  /** All that a server keeps. It would refuse a message with a far longer one. */
  private static final int LONGEST_NOTE = 1000;

  private final Connection connection;
  private final Seat seat;
  private final NotingBot bot;
  private Connection.Pauses pauses = new Connection.Pauses();
  private Start start;
  private Answer answer;

  Conversation(Connection connection, Seat seat, NotingBot bot) {
    this.connection = connection;
    this.seat = seat;
    this.bot = bot;
  }

  static NotingBot withoutNotes(Bot bot) {
    return (turn, start) -> Answer.newBuilder().setMove(bot.choose(turn, start)).build();
  }

  Result play() {
    Result result;
    while ((result = attach()) == null) {
      connection.reconnect(pauses);
    }
    return result;
  }

  /** Plays over one stream, and returns null if that breaks before the match is over. */
  private Result attach() {
    var call = MatchServiceGrpc.newBlockingV2Stub(connection.channel()).play();
    try {
      var attach = Attach.newBuilder().setMatchId(seat.matchId()).setToken(seat.token());
      call.write(PlayRequest.newBuilder().setAttach(attach).build());
      for (PlayResponse heard; (heard = call.read()) != null; ) {
        connection.reached().set(true);
        switch (heard.getKindCase()) {
          case START -> start = heard.getStart();
          case TURN ->
              call.write(PlayRequest.newBuilder().setAnswer(answer(heard.getTurn())).build());
          case REFUSED -> {
            var refusal = AzulException.refused(heard.getRefused());
            if (!HARMLESS.contains(refusal.reason())) {
              connection.throwIfFinal(refusal);
              return null;
            }
          }
          case OVER -> {
            return heard.getOver().getResult();
          }
          default -> {}
        }
      }
    } catch (StatusException | InterruptedException cause) {
      connection.throwIfFinal(cause);
    } finally {
      call.cancel("the bot has left", null);
    }
    return null;
  }

  private Answer answer(Turn turn) {
    if (answer == null || answer.getTurn() != turn.getNumber()) {
      var given = bot.answer(turn, start);
      var note = given.getNote().substring(0, Math.min(given.getNote().length(), LONGEST_NOTE));
      answer = given.toBuilder().setTurn(turn.getNumber()).setNote(note).build();
      pauses = new Connection.Pauses();
    }
    return answer;
  }
}
