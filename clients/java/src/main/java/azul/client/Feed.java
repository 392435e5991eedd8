package azul.client;

import azul.v1.FeedEntry;
import azul.v1.MatchServiceGrpc;
import azul.v1.WatchFeedRequest;
import azul.v1.WatchFeedResponse;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The events of all matches, for one thread to read once. A broken stream is resumed with no gap
 * and no repeat. It ends only when it is closed, which any thread may do.
 */
public final class Feed implements Iterable<FeedEntry>, AutoCloseable {
  private final WatchFeedRequest.Builder request;
  private final ResumableStream<WatchFeedResponse> stream;

  Feed(Connection connection, WatchFeedRequest.Builder request) {
    var stub = MatchServiceGrpc.newBlockingV2Stub(connection.channel());
    this.request = request;
    stream = new ResumableStream<>(connection, () -> stub.watchFeed(request.build()));
  }

  @Override
  public Iterator<FeedEntry> iterator() {
    return Stream.generate(this::next).takeWhile(Objects::nonNull).iterator();
  }

  @Override
  public void close() {
    stream.close();
  }

  private FeedEntry next() {
    for (var reply = stream.read(); reply != null; reply = stream.read()) {
      if (reply.hasEntry()) {
        request.setAfter(reply.getEntry().getCursor());
        return reply.getEntry();
      }
      request.setAfter(reply.getCursor());
    }
    return null;
  }
}
