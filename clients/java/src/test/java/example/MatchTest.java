package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import azul.client.AzulException;
import azul.client.Client;
import azul.client.Notation;
import azul.client.TestServer;
import azul.v1.AdvanceClockRequest;
import azul.v1.Clock;
import azul.v1.CreateMatchRequest;
import azul.v1.ErrorReason;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An integration test that starts its own server. Copy it to begin yours. */
class MatchTest {
  static TestServer server;
  static Client client;

  @BeforeAll
  static void start() throws IOException {
    server = TestServer.start("--stop-clocks", "--api-key", "key");
    client = server.client();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void aMoveOutOfTurnIsRefusedWithItsReason() {
    var settings = CreateMatchRequest.newBuilder().setSeed(7);
    String id = client.createMatch(settings.build()).getMatch().getId();
    var ada = client.join(id, "Ada");
    var grace = client.join(id, "Grace");
    var move = client.getMatch(id).getLegalMoves(0);

    var refusal = assertThrows(AzulException.class, () -> grace.submit(move, 0));
    assertEquals(ErrorReason.ERROR_REASON_NOT_YOUR_TURN, refusal.reason());
    assertEquals(Notation.formatMove(move), ada.submit(move, 0).getMoved().getNotation());
  }

  @Test
  void aSeatThatRunsOutOfTimeLoses() {
    var settings = CreateMatchRequest.newBuilder().setClock(Clock.newBuilder().setMoveSeconds(60));
    String id = client.createMatch(settings.build()).getMatch().getId();
    client.join(id, "Ada");
    var grace = client.join(id, "Grace");

    client
        .testing()
        .advanceClock(AdvanceClockRequest.newBuilder().setMatchId(id).setSeconds(61).build());

    assertEquals(List.of(grace.index()), client.getMatch(id).getResult().getWinnersList());
  }

  @Test
  void aTieIsASharedWin() {
    var tie = client.namedEndings().get("tie");
    var settings = CreateMatchRequest.newBuilder().setPosition(tie.getPosition());
    String id = client.createMatch(settings.build()).getMatch().getId();
    var ada = client.join(id, "Ada");
    client.join(id, "Grace");

    ada.submit(tie.getNotation(), 0);

    assertEquals(List.of(0, 1), client.getMatch(id).getResult().getWinnersList());
  }

  @Test
  void aMatchSurvivesACrash(@TempDir Path data) throws Exception {
    try (var own = TestServer.start("--data", data.toString())) {
      var settings = CreateMatchRequest.getDefaultInstance();
      String id = own.client().createMatch(settings).getMatch().getId();
      var uri = URI.create("http://" + own.httpAddress() + "/azul.v1.MatchService/GetMatch");
      var get =
          HttpRequest.newBuilder(uri)
              .header("Content-Type", "application/json")
              .POST(HttpRequest.BodyPublishers.ofString("{\"matchId\": \"" + id + "\"}"))
              .build();
      var http = HttpClient.newHttpClient();

      own.kill();
      assertThrows(IOException.class, () -> http.send(get, HttpResponse.BodyHandlers.discarding()));
      own.restart();

      assertEquals(0, own.client().join(id, "Ada").index());
      assertEquals(200, http.send(get, HttpResponse.BodyHandlers.discarding()).statusCode());
    }
  }
}
