package azul.client;

import azul.v1.AnalyzeRequest;
import azul.v1.Candidate;
import azul.v1.Event;
import azul.v1.GetMatchRequest;
import azul.v1.LeaveMatchRequest;
import azul.v1.Match;
import azul.v1.Move;
import azul.v1.OfferAction;
import azul.v1.OfferKind;
import azul.v1.OfferRequest;
import azul.v1.RematchRequest;
import azul.v1.ResignRequest;
import azul.v1.Result;
import azul.v1.SubmitMoveRequest;
import azul.v1.SubmitMoveResponse;
import java.time.Duration;
import java.util.List;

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
    var request = submission(move, turn).build();
    return client.connection.retry(client.matches(), stub -> stub.submitMove(request)).getEvent();
  }

  /** Plays a move that is given in notation. */
  public Event submit(String move, int turn) {
    return submit(Notation.parseMove(move), turn);
  }

  /** Submits, and then waits as {@link #awaitTurn} does. It also gives what happened meanwhile. */
  public SubmitMoveResponse submitAndWait(Move move, int turn, Duration wait) {
    var request = submission(move, turn).setWaitSeconds(wait.toMillis() / 1e3).build();
    return client.connection.retryLong(client.matches(), stub -> stub.submitMove(request));
  }

  /** The match, once this seat is to move, the match is over, or the wait has passed. */
  public Match awaitTurn(Duration wait) {
    var request =
        GetMatchRequest.newBuilder()
            .setMatchId(matchId)
            .setToken(token)
            .setWaitSeconds(wait.toMillis() / 1e3)
            .build();
    return client.connection.retryLong(client.matches(), stub -> stub.getMatch(request)).getMatch();
  }

  /** Makes an offer, which accepts it if the others have made it; or declines or withdraws it. */
  public Match offer(OfferKind kind, OfferAction action) {
    var request =
        OfferRequest.newBuilder()
            .setMatchId(matchId)
            .setToken(token)
            .setKind(kind)
            .setAction(action)
            .setRequestId(Connection.randomText())
            .build();
    return client.connection.retry(client.matches(), stub -> stub.offer(request)).getMatch();
  }

  /** The best moves of the seat's turn, if the match's policy allows hints. */
  public List<Candidate> hint() {
    var request = AnalyzeRequest.newBuilder().setMatchId(matchId).setToken(token).build();
    var reply = client.connection.retryLong(client.bots(), stub -> stub.analyze(request));
    return reply.getCandidatesList();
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
    var request =
        RematchRequest.newBuilder()
            .setMatchId(matchId)
            .setToken(token)
            .setRequestId(Connection.randomText())
            .build();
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

  private SubmitMoveRequest.Builder submission(Move move, int turn) {
    return SubmitMoveRequest.newBuilder()
        .setMatchId(matchId)
        .setToken(token)
        .setTurn(turn)
        .setMove(move)
        .setRequestId(Connection.randomText());
  }
}
