package azul.client;

import azul.v1.MatchServiceGrpc;
import azul.v1.WatchMatchRequest;
import azul.v1.WatchMatchResponse;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The events of a match, each with the game's state after it, for one thread to read once. A broken
 * stream is resumed with no gap and no repeat. Close it to leave before the match ends.
 */
public final class Watch implements Iterable<WatchMatchResponse>, AutoCloseable {
  private final WatchMatchRequest.Builder request;
  private final ResumableStream<WatchMatchResponse> stream;

  Watch(Connection connection, WatchMatchRequest.Builder request) {
    var stub = MatchServiceGrpc.newBlockingV2Stub(connection.channel());
    this.request = request;
    this.stream = new ResumableStream<>(connection, () -> stub.watchMatch(request.build()));
  }

  @Override
  public Iterator<WatchMatchResponse> iterator() {
    return Stream.generate(this::next).takeWhile(Objects::nonNull).iterator();
  }

  @Override
  public void close() {
    stream.close();
  }

  private WatchMatchResponse next() {
    WatchMatchResponse frame = stream.read();
    if (frame != null) {
      request.setAfter(frame.getEvent().getNumber());
      if (frame.getEvent().hasEnded() && !request.getUntilRematch()) {
        close();
      }
    }
    return frame;
  }
}
