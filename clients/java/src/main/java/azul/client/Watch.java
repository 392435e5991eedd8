package azul.client;

import azul.v1.MatchServiceGrpc;
import azul.v1.WatchMatchRequest;
import azul.v1.WatchMatchResponse;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The events of a match, each with the game's state after it, for one thread to read once. A broken
 * stream is resumed with no gap and no repeat. Close it to leave before the match ends.
 */
public final class Watch implements Iterable<WatchMatchResponse>, AutoCloseable {
  private final Client client;
  private final WatchMatchRequest.Builder request;
  private BlockingClientCall<?, WatchMatchResponse> call;
  private boolean over;

  Watch(Client client, WatchMatchRequest.Builder request) {
    this.client = client;
    this.request = request;
  }

  @Override
  public Iterator<WatchMatchResponse> iterator() {
    return Stream.generate(this::next).takeWhile(Objects::nonNull).iterator();
  }

  @Override
  public void close() {
    over = true;
    hangUp();
  }

  private WatchMatchResponse next() {
    var pauses = new Connection.Pauses();
    while (!over) {
      try {
        if (call == null) {
          call = MatchServiceGrpc.newBlockingV2Stub(client.channel()).watchMatch(request.build());
        }
        WatchMatchResponse frame = call.read();
        client.connection.reached().set(true);
        if (frame == null || frame.getEvent().hasEnded()) {
          close();
        } else {
          request.setAfter(frame.getEvent().getNumber());
        }
        return frame;
      } catch (StatusException | InterruptedException cause) {
        hangUp();
        client.connection.throwIfFinal(cause);
      }
      client.connection.reconnect(pauses);
    }
    return null;
  }

  private void hangUp() {
    if (call != null) {
      call.cancel("the watch is closed", null);
      call = null;
    }
  }
}
