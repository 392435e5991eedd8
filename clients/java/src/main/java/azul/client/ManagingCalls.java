package azul.client;

import static azul.client.Connection.randomText;

import azul.v1.AbortMatchRequest;
import azul.v1.AddTimeRequest;
import azul.v1.CreateWatchTokenRequest;
import azul.v1.DeleteMatchRequest;
import azul.v1.EndMatchRequest;
import azul.v1.ErasePlayerRequest;
import azul.v1.ErrorReason;
import azul.v1.Event;
import azul.v1.FeedEntry;
import azul.v1.ListMatchesRequest;
import azul.v1.ListMatchesResponse;
import azul.v1.MatchServiceGrpc;
import azul.v1.PauseMatchRequest;
import azul.v1.PollFeedRequest;
import azul.v1.ReassignSeatRequest;
import azul.v1.Result;
import azul.v1.ResumeMatchRequest;
import azul.v1.RevokePlayerRequest;
import azul.v1.TakeBackRequest;
import azul.v1.WatchFeedRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The part of {@link Client} with which an app's backend finds, follows and manages its matches.
 * Managing a match takes the admin key, or the creator's token from {@link Client#withToken}.
 */
public abstract sealed class ManagingCalls permits Client {
  final Connection connection;
  final String token;

  ManagingCalls(Connection connection, String token) {
    this.connection = connection;
    this.token = token;
  }

  /** The generated stub of MatchService. Stubs send the key, but don't retry. */
  public MatchServiceGrpc.MatchServiceBlockingStub matches() {
    return MatchServiceGrpc.newBlockingStub(connection.channel());
  }

  /**
   * One page of the matches that pass the filters, newest first. With a creator's token, it lists
   * only the matches that were created with that token.
   */
  public ListMatchesResponse listMatches(ListMatchesRequest filters) {
    var request = ListMatchesRequest.newBuilder().setCreatorToken(token).mergeFrom(filters).build();
    return connection.retry(matches(), stub -> stub.listMatches(request));
  }

  /** Undoes the last moves of a match, and returns the event that says so. */
  public Event takeBack(TakeBackRequest wish) {
    var defaults = TakeBackRequest.newBuilder().setCreatorToken(token).setRequestId(randomText());
    var request = defaults.mergeFrom(wish).build();
    return connection.retry(matches(), stub -> stub.takeBack(request)).getEvent();
  }

  /** Gives a seat to the holder that the request names, or else to a new random token. */
  public Reassignment reassignSeat(ReassignSeatRequest wish) {
    var defaults =
        ReassignSeatRequest.newBuilder()
            .setCreatorToken(token)
            .setRequestId(randomText())
            .setToken(randomText());
    var request = defaults.mergeFrom(wish).build();
    var reply = connection.retry(matches(), stub -> stub.reassignSeat(request));
    return new Reassignment(reply.getEvent(), request.getToken(), reply.getInvitation());
  }

  /** Stops play, the clock and the expiry. */
  public void pauseMatch(String matchId) {
    var request =
        PauseMatchRequest.newBuilder()
            .setMatchId(matchId)
            .setCreatorToken(token)
            .setRequestId(randomText())
            .build();
    connection.retry(matches(), stub -> stub.pauseMatch(request));
  }

  /** Lets a paused match go on. */
  public void resumeMatch(String matchId) {
    var request =
        ResumeMatchRequest.newBuilder()
            .setMatchId(matchId)
            .setCreatorToken(token)
            .setRequestId(randomText())
            .build();
    connection.retry(matches(), stub -> stub.resumeMatch(request));
  }

  /** Gives a seat more time, and returns the event that says so. */
  public Event addTime(AddTimeRequest wish) {
    var defaults = AddTimeRequest.newBuilder().setCreatorToken(token).setRequestId(randomText());
    var request = defaults.mergeFrom(wish).build();
    return connection.retry(matches(), stub -> stub.addTime(request)).getEvent();
  }

  /** Ends a match with the winners that the request names. */
  public Result endMatch(EndMatchRequest wish) {
    var request = EndMatchRequest.newBuilder().setCreatorToken(token).mergeFrom(wish).build();
    return connection.retry(matches(), stub -> stub.endMatch(request)).getResult();
  }

  /** A token that can only read the match, so many moves late, and needs no API key. */
  public String createWatchToken(String matchId, int lagMoves) {
    var request =
        CreateWatchTokenRequest.newBuilder()
            .setMatchId(matchId)
            .setCreatorToken(token)
            .setLagMoves(lagMoves)
            .build();
    return connection.retry(matches(), stub -> stub.createWatchToken(request)).getToken();
  }

  /** Ends every token of a player. Returns how many matches its last attempt changed. */
  public int revokePlayer(String playerId) {
    var request =
        RevokePlayerRequest.newBuilder().setPlayerId(playerId).setRequestId(randomText()).build();
    return connection.retryLong(matches(), stub -> stub.revokePlayer(request)).getMatches();
  }

  /** Ends a match with no winner. */
  public void abortMatch(String matchId) {
    var request = AbortMatchRequest.newBuilder().setMatchId(matchId).setCreatorToken(token).build();
    connection.retry(matches(), stub -> stub.abortMatch(request));
  }

  /** Removes a match for good. */
  public void deleteMatch(String matchId) {
    var request =
        DeleteMatchRequest.newBuilder().setMatchId(matchId).setCreatorToken(token).build();
    var attempts = new AtomicInteger();
    try {
      connection.retry(
          matches(),
          stub -> {
            attempts.incrementAndGet();
            return stub.deleteMatch(request);
          });
    } catch (AzulException failure) {
      // If a repeat finds no match, an earlier attempt worked and its reply was lost.
      if (attempts.get() < 2 || failure.reason() != ErrorReason.ERROR_REASON_MATCH_NOT_FOUND) {
        throw failure;
      }
    }
  }

  /**
   * Removes a player's name and id from one match, or from all if the request names none. Returns
   * how many matches its last attempt changed.
   */
  public int erasePlayer(ErasePlayerRequest wish) {
    var request = ErasePlayerRequest.newBuilder().setCreatorToken(token).mergeFrom(wish).build();
    return connection.retryLong(matches(), stub -> stub.erasePlayer(request)).getMatches();
  }

  /** Follows every event of every match after a cursor ("" for all). It takes the admin key. */
  public Feed watchFeed(String after) {
    return watchFeed(WatchFeedRequest.newBuilder().setAfter(after).build());
  }

  /** The same, but it can start from now, and filter by label and kind. */
  public Feed watchFeed(WatchFeedRequest request) {
    return new Feed(connection, request.toBuilder());
  }

  /**
   * The feed's next entries after a cursor. If there is none yet, it waits for as long as given,
   * and a minute at most. It takes the admin key.
   */
  public List<FeedEntry> pollFeed(String after, Duration wait) {
    var request =
        PollFeedRequest.newBuilder().setAfter(after).setWaitSeconds(wait.toMillis() / 1e3).build();
    return connection.retryLong(matches(), stub -> stub.pollFeed(request)).getEntriesList();
  }
}
