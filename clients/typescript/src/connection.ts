// Carries calls through an outage: what to repeat, how long to pause and when to give up.

import { Code, createClient, type Interceptor, type Transport } from "@connectrpc/connect";
import { AzulError, invalid, isLost, isPassing } from "./errors.js";
import { ErrorReason, MatchService } from "./v1.js";

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1_000;
const ATTEMPT_LIMIT_MS = 30_000;
/** For a call that the server may rightly hold for a minute. */
export const LONG_ATTEMPT_LIMIT_MS = ATTEMPT_LIMIT_MS + 60_000;
/** A server that has never answered is more likely misnamed than down. */
const FIRST_CONTACT_MS = 5_000;

export interface CallOptions {
  /** Ends the call, which then throws the signal's reason. */
  signal?: AbortSignal;
}

export interface ConnectionOptions {
  /** The key that the server asks for. In Node, `$AZUL_API_KEY` by default. */
  apiKey?: string;
  /** How long an outage may last before a call gives up; 60 by default, and at most 5 at first. */
  retrySeconds?: number;
  /** Connect's own interceptors. They see every attempt of a call, with the key already set. */
  interceptors?: Interceptor[];
}

/** Doubles the wait between attempts. The jitter keeps clients from returning all at once. */
export class Pauses {
  #last = 0;

  reset(): void {
    this.#last = 0;
  }

  async wait(signal: AbortSignal): Promise<void> {
    this.#last = Math.min(Math.max(2 * this.#last, FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
    await new Promise((resolve) => setTimeout(resolve, (this.#last * (1 + Math.random())) / 2));
    signal.throwIfAborted();
  }
}

export class Connection {
  readonly #open = new Set<AbortController>();
  #closed?: AzulError;
  /** Whether the server has ever answered. */
  reached = false;

  constructor(
    readonly transport: Transport,
    readonly address: string,
    readonly retrySeconds = 60,
    readonly disconnect?: () => void,
  ) {}

  close(): void {
    this.#closed = new AzulError(ErrorReason.UNSPECIFIED, Code.Canceled, "the client is closed");
    for (const scope of this.#open) scope.abort(this.#closed);
    this.disconnect?.();
  }

  /** A signal that fires with the caller's, when the client closes, or at `end()`. */
  scope(outer?: AbortSignal): { signal: AbortSignal; end(): void } {
    if (this.#closed) throw this.#closed;
    outer?.throwIfAborted();
    // `AbortSignal.any` would do, but Node keeps a trace of each one for as long as its sources live.
    const scope = new AbortController();
    this.#open.add(scope);
    outer?.addEventListener("abort", () => scope.abort(outer.reason), { signal: scope.signal });
    const end = () => {
      this.#open.delete(scope);
      scope.abort();
    };
    return { signal: scope.signal, end };
  }

  /** Repeats a call through an outage. The request must be one that is safe to repeat. */
  async retry<Request, Reply>(
    call: (request: Request, options: CallOptions & { timeoutMs: number }) => Promise<Reply>,
    request: Request,
    options: CallOptions = {},
    timeoutMs = ATTEMPT_LIMIT_MS,
  ): Promise<Reply> {
    const { signal, end } = this.scope(options.signal);
    const pauses = new Pauses();
    let outage: number | undefined;
    try {
      for (;;) {
        try {
          const reply = await call(request, { signal, timeoutMs });
          this.reached = true;
          return reply;
        } catch (cause) {
          this.reached ||= !isLost(cause);
          throwIfFinal(cause, signal);
          outage ??= performance.now();
          const patience = Math.min(
            1000 * this.retrySeconds,
            this.reached ? Infinity : FIRST_CONTACT_MS,
          );
          if (performance.now() - outage >= patience) throw this.#exhausted(cause);
        }
        await pauses.wait(signal);
      }
    } finally {
      end();
    }
  }

  /**
   * Yields the messages of a stream until the server ends it. A broken stream is opened again with
   * the same request, which the caller must keep up to date.
   */
  async *follow<Request, Reply>(
    open: (request: Request, options: CallOptions) => AsyncIterable<Reply>,
    request: Request,
    options: CallOptions = {},
  ): AsyncGenerator<Reply, void> {
    const { signal, end } = this.scope(options.signal);
    const pauses = new Pauses();
    try {
      for (;;) {
        try {
          for await (const reply of open(request, { signal })) {
            this.reached = true;
            pauses.reset();
            yield reply;
          }
          return;
        } catch (cause) {
          throwIfFinal(cause, signal);
        }
        await this.reconnect(pauses, signal);
      }
    } finally {
      end();
    }
  }

  /** Waits, after a stream has broken, until the server answers again. */
  async reconnect(pauses: Pauses, signal: AbortSignal): Promise<void> {
    await pauses.wait(signal);
    // The one cheap call that a tournament's server answers too.
    const { listMatches } = createClient(MatchService, this.transport);
    try {
      await this.retry(listMatches, { pageSize: 1 }, { signal });
    } catch (error) {
      // A client with only a seat's token is refused, which is an answer too.
      if (AzulError.from(error).reason !== ErrorReason.API_KEY_REQUIRED) throw error;
    }
  }

  #exhausted(cause: unknown): AzulError {
    const error = AzulError.from(cause);
    if (!isLost(cause)) return error;
    const message = `cannot reach ${this.address}: ${error.message}`;
    return new AzulError(error.reason, Code.Unavailable, message, { cause });
  }
}

/** Throws, unless another attempt may succeed. */
export function throwIfFinal(cause: unknown, signal: AbortSignal): void {
  signal.throwIfAborted();
  if (!isPassing(cause)) throw AzulError.from(cause);
}

/** Sends a key with every call, and names the moves that this client can read. */
export function introduction(apiKey = ""): Interceptor {
  const key = apiKey.trim();
  if (!/^[ -~]*$/.test(key)) throw invalid("an API key must be printable ASCII");
  return (next) => (request) => {
    request.header.set("azul-understands", "special_factories");
    if (key) request.header.set("authorization", `Bearer ${key}`);
    return next(request);
  };
}

/** A token or a request id. `crypto.randomUUID` is missing from pages served over plain HTTP. */
export function randomText(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
