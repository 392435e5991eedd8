// The one error that calls throw, read from a status and its `google.rpc.ErrorInfo`.

import { BinaryReader } from "@bufbuild/protobuf/wire";
import { Code, ConnectError } from "@connectrpc/connect";
import { ErrorReason, ErrorReasonSchema } from "./v1.js";

/** Why a call failed. Its `message` is a sentence for people. */
export class AzulError extends Error {
  override name = "AzulError";

  constructor(
    /** The stable cause. Unspecified if the server could not be reached, or is newer than this client. */
    readonly reason: ErrorReason,
    /** The gRPC status code. */
    readonly code: Code,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  /** Reads what a generated stub has thrown. */
  static from(cause: unknown): AzulError {
    if (cause instanceof AzulError) return cause;
    const error = ConnectError.from(cause);
    return new AzulError(reasonNamed(reasonIn(error)), error.code, error.rawMessage, { cause });
  }
}

const LOST = [
  Code.Unavailable,
  Code.DeadlineExceeded,
  Code.Canceled,
  Code.Aborted,
  Code.Internal,
  Code.Unknown,
];

/** Whether the connection failed, and the server refused nothing. */
export function isLost(cause: unknown): boolean {
  if (cause instanceof AzulError) return false;
  const error = ConnectError.from(cause);
  // Connect reports a request that it cannot encode as internal too.
  return LOST.includes(error.code) && !reasonIn(error) && !error.rawMessage.startsWith("serialize");
}

/** Whether the same request may succeed a little later. */
export function isPassing(cause: unknown): boolean {
  const { code, reason } = AzulError.from(cause);
  const waiting = reason === ErrorReason.RATE_LIMITED || reason === ErrorReason.SHUTTING_DOWN;
  return waiting || code === Code.Unavailable || isLost(cause);
}

export function reasonNamed(name: string | undefined): ErrorReason {
  const known = ErrorReasonSchema.values.find((value) => value.localName === name);
  return known?.number ?? ErrorReason.UNSPECIFIED;
}

export function invalid(message: string): AzulError {
  return new AzulError(ErrorReason.INVALID_FIELD, Code.InvalidArgument, message);
}

function reasonIn(error: ConnectError): string | undefined {
  for (const detail of error.details) {
    if (!("type" in detail) || detail.type !== "google.rpc.ErrorInfo") continue;
    // Fields 1 and 2 are the reason and the domain. Reading them here spares a package of protos.
    const fields: string[] = [];
    for (const reader = new BinaryReader(detail.value); reader.pos < reader.len; ) {
      const [number, wireType] = reader.tag();
      if (number <= 2) fields[number] = reader.string();
      else reader.skip(wireType, number);
    }
    if (fields[2] === "azul-arena") return fields[1];
  }
  return undefined;
}
