package azul.client;

import azul.v1.Event;
import azul.v1.LeaveMatchRequest;
import azul.v1.Match;
import azul.v1.Move;
import azul.v1.RematchRequest;
import azul.v1.ResignRequest;
import azul.v1.Result;
import azul.v1.SubmitMoveRequest;

/** A place at a match. Save its three values to go on later with {@link Client#seat}. */
public final class Seat {
  private final Client client;
  private final String matchId;
  private final int index;
  private final String token;

  Seat(Client client, String matchId, int index, String token) {
    this.client = client;
    this.matchId = matchId;
    this.index = index;
    this.token = token;
  }

  public String matchId() {
    return matchId;
  }

  /** Counts from 0. */
  public int index() {
    return index;
  }

  /** Plays the seat, so keep it secret. */
  public String token() {
    return token;
  }

  /** The seat's match as it stands, even if it is private. */
  public Match getMatch() {
    return client.getMatch(matchId);
  }

  /** Plays a move as the answer to a turn ({@link Match#getTurn}), and returns its event. */
  public Event submit(Move move, int turn) {
    var request =
        SubmitMoveRequest.newBuilder()
            .setMatchId(matchId)
            .setToken(token)
            .setTurn(turn)
            .setMove(move)
            .setRequestId(Connection.randomText())
            .build();
    return client.connection.retry(client.matches(), stub -> stub.submitMove(request)).getEvent();
  }

  /** Plays a move that is given in notation. */
  public Event submit(String move, int turn) {
    return submit(Notation.parseMove(move), turn);
  }

  /** Forfeits the seat. */
  public void resign() {
    var request = ResignRequest.newBuilder().setMatchId(matchId).setToken(token).build();
    client.connection.retry(client.matches(), stub -> stub.resign(request));
  }

  /** Gives the seat up, in a match that has not started. */
  public void leave() {
    var request = LeaveMatchRequest.newBuilder().setMatchId(matchId).setToken(token).build();
    client.connection.retry(client.matches(), stub -> stub.leaveMatch(request));
  }

  /** This player's seat in the rematch of a finished match, which starts once all have asked. */
  public Seat rematch() {
    var request = RematchRequest.newBuilder().setMatchId(matchId).setToken(token).build();
    var reply = client.connection.retry(client.matches(), stub -> stub.rematch(request));
    return client.seat(reply.getMatch().getId(), token, reply.getSeat());
  }

  /**
   * Lets a bot play the seat until the match is over. The bot is asked once a turn, however often
   * the connection breaks. Its exception or illegal move is thrown, but forfeits nothing.
   */
  public Result play(Bot bot) {
    return new Conversation(client.connection, this, Conversation.withoutNotes(bot)).play();
  }
}
