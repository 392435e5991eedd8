package azul.client;

import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import java.util.function.Supplier;

/** A stream that is opened at its first read, and again whenever it breaks. */
final class ResumableStream<T> {
  private final Connection connection;
  private final Supplier<BlockingClientCall<?, T>> open;
  private BlockingClientCall<?, T> call;
  private volatile boolean closed;

  /** Each stream that {@code open} gives must begin after the last message that was read. */
  ResumableStream(Connection connection, Supplier<BlockingClientCall<?, T>> open) {
    this.connection = connection;
    this.open = open;
  }

  /** The next message, or null once the server has ended the stream or it is closed. */
  T read() {
    var pauses = new Connection.Pauses();
    for (BlockingClientCall<?, T> current; (current = currentCall()) != null; ) {
      try {
        T message = current.read();
        connection.reached().set(true);
        if (message == null) {
          close();
        }
        return message;
      } catch (StatusException | InterruptedException cause) {
        hangUp();
        if (closed && cause instanceof StatusException) {
          break;
        }
        connection.throwIfFinal(cause);
      }
      connection.reconnect(pauses);
    }
    return null;
  }

  /** Any thread may call this. A read that is waiting for a message then returns null. */
  synchronized void close() {
    closed = true;
    hangUp();
  }

  private synchronized BlockingClientCall<?, T> currentCall() {
    if (call == null && !closed) {
      call = open.get();
    }
    return call;
  }

  private synchronized void hangUp() {
    if (call != null) {
      call.cancel("the stream is closed", null);
      call = null;
    }
  }
}
