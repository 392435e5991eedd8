package azul.client;

import azul.v1.ErrorReason;
import azul.v1.Refused;
import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.ErrorInfo;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.protobuf.StatusProto;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Why a call failed. Its message is a sentence for people. */
public final class AzulException extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final Set<Code> LOST =
      Set.of(Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED, Code.CANCELLED, Code.INTERNAL, Code.UNKNOWN);

  private final ErrorReason reason;
  private final Code code;

  /** The connection failed; the server refused nothing. */
  private final boolean lost;

  private AzulException(
      ErrorReason reason, Code code, String message, boolean lost, Throwable cause) {
    super(message, cause);
    this.reason = reason;
    this.code = code;
    this.lost = lost;
  }

  AzulException(ErrorReason reason, Code code, String message) {
    this(reason, code, message, false, null);
  }

  /** Reads what a generated stub has thrown. */
  public static AzulException from(Throwable cause) {
    if (cause instanceof AzulException known) {
      return known;
    }
    Status status = Status.fromThrowable(cause);
    String name = reasonIn(cause);
    String message = Objects.requireNonNullElse(status.getDescription(), status.getCode().name());
    Throwable root = status.getCause();
    if (root != null) {
      while (root.getCause() != null) {
        root = root.getCause();
      }
      // gRPC's own description is often no more than "io exception" and a list of handlers.
      message = message.lines().findFirst().orElse("") + ": " + root.getMessage();
    }
    boolean lost = name == null && LOST.contains(status.getCode());
    return new AzulException(reasonNamed(name), status.getCode(), message, lost, cause);
  }

  /**
   * The stable cause. It is unspecified if the server could not be reached, or gave a reason that
   * is newer than this client.
   */
  public ErrorReason reason() {
    return reason;
  }

  /** The gRPC status code. */
  public Code code() {
    return code;
  }

  boolean isLost() {
    return lost;
  }

  /** Whether the same request may succeed a little later. */
  boolean isPassing() {
    return lost
        || code == Code.UNAVAILABLE
        || reason == ErrorReason.ERROR_REASON_RATE_LIMITED
        || reason == ErrorReason.ERROR_REASON_SHUTTING_DOWN;
  }

  /** What to throw when an outage has lasted too long. */
  AzulException exhausted(String address) {
    String message = "cannot reach " + address + ": " + getMessage();
    return lost ? new AzulException(reason, Code.UNAVAILABLE, message, true, getCause()) : this;
  }

  static AzulException refused(Refused refused) {
    ErrorReason reason = reasonNamed(refused.getReason());
    boolean malformed = reason == ErrorReason.ERROR_REASON_MALFORMED_MOVE;
    Code code = malformed ? Code.INVALID_ARGUMENT : Code.FAILED_PRECONDITION;
    return new AzulException(reason, code, refused.getMessage());
  }

  static AzulException invalid(String message) {
    return new AzulException(
        ErrorReason.ERROR_REASON_INVALID_FIELD, Code.INVALID_ARGUMENT, message);
  }

  static AzulException interrupted() {
    Thread.currentThread().interrupt();
    return new AzulException(
        ErrorReason.ERROR_REASON_UNSPECIFIED, Code.CANCELLED, "the thread was interrupted");
  }

  private static ErrorReason reasonNamed(String name) {
    var known = ErrorReason.getDescriptor().findValueByName("ERROR_REASON_" + name);
    return known == null ? ErrorReason.ERROR_REASON_UNSPECIFIED : ErrorReason.valueOf(known);
  }

  private static String reasonIn(Throwable cause) {
    var status = StatusProto.fromThrowable(cause);
    for (Any detail : status == null ? List.<Any>of() : status.getDetailsList()) {
      try {
        ErrorInfo info = detail.unpack(ErrorInfo.class);
        if (info.getDomain().equals("azul-arena")) {
          return info.getReason();
        }
      } catch (InvalidProtocolBufferException otherKind) {
        continue;
      }
    }
    return null;
  }
}
