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
import azul.v1.StopClockRequest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** An integration test that starts its own server. Copy it to begin yours. */
class MatchTest {
  static TestServer server;
  static Client client;

  @BeforeAll
  static void start() throws IOException {
    server = TestServer.start();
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
    client.testing().stopClock(StopClockRequest.newBuilder().setMatchId(id).build());
    client.join(id, "Ada");
    var grace = client.join(id, "Grace");

    client
        .testing()
        .advanceClock(AdvanceClockRequest.newBuilder().setMatchId(id).setSeconds(61).build());

    assertEquals(List.of(grace.index()), client.getMatch(id).getResult().getWinnersList());
  }
}
