package azul.client;

import azul.v1.ErrorReason;
import azul.v1.ListMatchesRequest;
import azul.v1.MatchServiceGrpc;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.AbstractStub;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** Carries calls through an outage: what to repeat, how long to pause and when to give up. */
record Connection(
    ManagedChannel channel, String address, Duration retryFor, AtomicBoolean reached) {
  private static final long FIRST_PAUSE_MS = 50;
  private static final long LONGEST_PAUSE_MS = 1_000;
  private static final long ATTEMPT_LIMIT_MS = 30_000;

  /** A server that has never answered is more likely misnamed than down. */
  private static final long FIRST_CONTACT_MS = 5_000;

  /** Doubles the wait between attempts. The jitter keeps clients from returning all at once. */
  static final class Pauses {
    private long last;

    void await() {
      last = Math.min(Math.max(2 * last, FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
      try {
        Thread.sleep(ThreadLocalRandom.current().nextLong(last / 2, last));
      } catch (InterruptedException e) {
        throw AzulException.interrupted();
      }
    }
  }

  /** Repeats a call through an outage. The request must be one that is safe to repeat. */
  <S extends AbstractStub<S>, T> T retry(S stub, Function<S, T> call) {
    return retry(stub, ATTEMPT_LIMIT_MS, call);
  }

  /** The same, for a call that the server may rightly hold for a minute. */
  <S extends AbstractStub<S>, T> T retryLong(S stub, Function<S, T> call) {
    return retry(stub, ATTEMPT_LIMIT_MS + 60_000, call);
  }

  private <S extends AbstractStub<S>, T> T retry(S stub, long limitMs, Function<S, T> call) {
    var pauses = new Pauses();
    Long outage = null;
    while (true) {
      try {
        T reply = call.apply(stub.withDeadlineAfter(limitMs, TimeUnit.MILLISECONDS));
        reached.set(true);
        return reply;
      } catch (StatusRuntimeException cause) {
        throwIfFinal(cause);
        outage = outage == null ? System.nanoTime() : outage;
        var waited = Duration.ofNanos(System.nanoTime() - outage);
        if (waited.compareTo(retryFor) >= 0
            || (waited.toMillis() >= FIRST_CONTACT_MS && !reached.get())) {
          throw AzulException.from(cause).exhausted(address);
        }
      }
      pauses.await();
      // gRPC's own pauses grow to two minutes, while a seat's clock runs.
      channel.resetConnectBackoff();
    }
  }

  /** Waits, after a stream has broken, until the server answers again. */
  void reconnect(Pauses pauses) {
    pauses.await();
    // The one cheap call that a tournament's server answers too.
    var request = ListMatchesRequest.newBuilder().setPageSize(1).build();
    try {
      retry(MatchServiceGrpc.newBlockingStub(channel), stub -> stub.listMatches(request));
    } catch (AzulException failure) {
      // A client with only a seat's token is refused, which is an answer too.
      if (failure.reason() != ErrorReason.ERROR_REASON_API_KEY_REQUIRED) {
        throw failure;
      }
    }
  }

  /** Throws, unless another attempt may succeed. */
  void throwIfFinal(Exception cause) {
    if (cause instanceof InterruptedException) {
      throw AzulException.interrupted();
    }
    var failure = AzulException.from(cause);
    if (!failure.isLost()) {
      reached.set(true);
    }
    if (!failure.isPassing() || channel.isShutdown() || Context.current().isCancelled()) {
      throw failure;
    }
  }

  /** Makes a token or a request id, unless the caller gave one. */
  static String orRandom(String given) {
    return given.isEmpty() ? randomText() : given;
  }

  static String randomText() {
    return UUID.randomUUID().toString();
  }
}
