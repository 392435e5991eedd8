package azul.client;

import static azul.client.Connection.orRandom;

import azul.v1.BotServiceGrpc;
import azul.v1.CreateMatchRequest;
import azul.v1.CreateMatchResponse;
import azul.v1.ErrorReason;
import azul.v1.EvaluateRequest;
import azul.v1.EvaluateResponse;
import azul.v1.GetInfoRequest;
import azul.v1.GetInfoResponse;
import azul.v1.GetMatchRequest;
import azul.v1.GetRecordRequest;
import azul.v1.JoinMatchRequest;
import azul.v1.ListNamedEndingsRequest;
import azul.v1.Match;
import azul.v1.Move;
import azul.v1.NamedEnding;
import azul.v1.NextMatchRequest;
import azul.v1.RenderRequest;
import azul.v1.RulesServiceGrpc;
import azul.v1.ServerServiceGrpc;
import azul.v1.TestingServiceGrpc;
import azul.v1.TournamentServiceGrpc;
import azul.v1.WatchMatchRequest;
import io.grpc.Channel;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/**
 * A connection to one server, made at the first call and safe to share between threads.
 *
 * <p>Calls block, repeat themselves safely when the connection breaks, and throw {@link
 * AzulException}. Interrupting a thread ends its call.
 */
public final class Client extends ManagingCalls implements AutoCloseable {
  /** A client with the default options. */
  public Client() {
    this(new Options());
  }

  public Client(Options options) {
    this(
        new Connection(options.open(), options.address, options.retryFor, new AtomicBoolean()), "");
  }

  private Client(Connection connection, String token) {
    super(connection, token);
  }

  /** The generated stub of RulesService. */
  public RulesServiceGrpc.RulesServiceBlockingStub rules() {
    return RulesServiceGrpc.newBlockingStub(channel());
  }

  /** The generated stub of BotService. */
  public BotServiceGrpc.BotServiceBlockingStub bots() {
    return BotServiceGrpc.newBlockingStub(channel());
  }

  /** The generated stub of TestingService. */
  public TestingServiceGrpc.TestingServiceBlockingStub testing() {
    return TestingServiceGrpc.newBlockingStub(channel());
  }

  /** The generated stub of TournamentService. */
  public TournamentServiceGrpc.TournamentServiceBlockingStub tournaments() {
    return TournamentServiceGrpc.newBlockingStub(channel());
  }

  /** The channel, for stubs of other kinds. */
  public Channel channel() {
    return connection.channel();
  }

  /**
   * A client on the same connection that can read a private match, given a seat's token, an
   * invitation or the creator's token. With the creator's token it can also manage the match.
   */
  public Client withToken(String token) {
    return new Client(connection, token);
  }

  /** Creates a match; by default with two seats and the official rules. */
  public CreateMatchResponse createMatch(CreateMatchRequest settings) {
    var request =
        settings.toBuilder()
            .setRequestId(orRandom(settings.getRequestId()))
            .setCreatorToken(orRandom(settings.getCreatorToken()))
            .build();
    return connection.retry(matches(), stub -> stub.createMatch(request));
  }

  /** A match as it stands. */
  public Match getMatch(String matchId) {
    var request = GetMatchRequest.newBuilder().setMatchId(matchId).setToken(token).build();
    return connection.retry(matches(), stub -> stub.getMatch(request)).getMatch();
  }

  /** A match so far as a text record. */
  public String getRecord(String matchId) {
    var request = GetRecordRequest.newBuilder().setMatchId(matchId).setToken(token).build();
    return connection.retry(matches(), stub -> stub.getRecord(request)).getRecord();
  }

  /** The state and the legal moves of any position. */
  public EvaluateResponse evaluate(String position) {
    var request = EvaluateRequest.newBuilder().setPosition(position).build();
    return connection.retry(rules(), stub -> stub.evaluate(request));
  }

  /** The same, and also what a move does in that position. */
  public EvaluateResponse evaluate(String position, Move move) {
    var request = EvaluateRequest.newBuilder().setPosition(position).setMove(move).build();
    return connection.retry(rules(), stub -> stub.evaluate(request));
  }

  /** The same, for a move that is given in notation. */
  public EvaluateResponse evaluate(String position, String move) {
    return evaluate(position, Notation.parseMove(move));
  }

  /** Any position as plain text or as an SVG picture, with a move marked if one is given. */
  public String render(RenderRequest request) {
    return connection.retry(rules(), stub -> stub.render(request)).getText();
  }

  /** The server's version. */
  public GetInfoResponse getInfo() {
    var server = ServerServiceGrpc.newBlockingStub(channel());
    return connection.retry(server, stub -> stub.getInfo(GetInfoRequest.getDefaultInstance()));
  }

  /** Positions that one move ends in a known way, by name, such as "tie". Only in test mode. */
  public Map<String, NamedEnding> namedEndings() {
    var request = ListNamedEndingsRequest.getDefaultInstance();
    var reply = connection.retry(testing(), stub -> stub.listNamedEndings(request));
    return reply.getEndingsList().stream()
        .collect(Collectors.toMap(NamedEnding::getName, ending -> ending));
  }

  /** Takes the first open seat of a match. */
  public Seat join(String matchId, String name) {
    return join(JoinMatchRequest.newBuilder().setMatchId(matchId).setName(name).build());
  }

  /** Takes a chosen seat, or an invitation's. */
  public Seat join(JoinMatchRequest wish) {
    var request =
        wish.toBuilder()
            .setRequestId(orRandom(wish.getRequestId()))
            .setToken(orRandom(wish.getToken()))
            .build();
    var reply = connection.retry(matches(), stub -> stub.joinMatch(request));
    return seat(request.getMatchId(), reply.getToken(), reply.getSeat());
  }

  /** A seat that was taken earlier, from its saved token. */
  public Seat seat(String matchId, String token, int index) {
    return new Seat(withToken(token), matchId, index, token);
  }

  /** Lets a bot play an entrant's matches until the tournament is over. */
  public void playTournament(String token, Bot bot) {
    playTournamentWithNotes(token, Conversation.withoutNotes(bot));
  }

  /** {@link #playTournament}, for a bot that adds values and notes to its moves. */
  public void playTournamentWithNotes(String token, NotingBot bot) {
    var request = NextMatchRequest.newBuilder().setToken(token).build();
    while (true) {
      var next = connection.retry(tournaments(), stub -> stub.nextMatch(request));
      if (next.getOver()) {
        return;
      }
      try {
        if (!next.getMatchId().isEmpty()) {
          new Conversation(connection, seat(next.getMatchId(), token, -1), bot).play();
        }
      } catch (AzulException failure) {
        // A match is gone if the tournament was interrupted.
        if (failure.reason() != ErrorReason.ERROR_REASON_MATCH_NOT_FOUND) {
          throw failure;
        }
      }
    }
  }

  /** Follows the events after the given number (0 for all), until the match ends. */
  public Watch watch(String matchId, int after) {
    return new Watch(connection, watchRequest(matchId, after));
  }

  /** The same, with any of the request's settings, such as the events' texts. */
  public Watch watch(WatchMatchRequest wish) {
    return new Watch(connection, watchRequest("", 0).mergeFrom(wish));
  }

  /** Like {@link #watch}, but goes on after the end until the match has a rematch. */
  public Watch watchUntilRematch(String matchId, int after) {
    return new Watch(connection, watchRequest(matchId, after).setUntilRematch(true));
  }

  private WatchMatchRequest.Builder watchRequest(String matchId, int after) {
    var request = WatchMatchRequest.newBuilder().setMatchId(matchId).setToken(token);
    return request.setAfter(after).setWithState(true);
  }

  /** Ends the connection and every call on it. */
  @Override
  public void close() {
    connection.channel().shutdownNow();
  }
}
