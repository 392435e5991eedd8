// A seat, and how a function plays it.

import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import type { BaseClient } from "./client.js";
import {
  type CallOptions,
  type Connection,
  LONG_ATTEMPT_LIMIT_MS,
  Pauses,
  randomText,
  throwIfFinal,
} from "./connection.js";
import { AzulError, reasonNamed } from "./errors.js";
import { toMove } from "./notation.js";
import {
  type Candidate,
  ErrorReason,
  type Event,
  type GameState,
  type Match,
  type Move,
  OfferAction,
  type OfferKind,
  type PlayRequestSchema,
  type PlayResponse,
  type Result,
  type Start,
  StartSchema,
  type SubmitMoveResponse,
  type Turn,
} from "./v1.js";

/** Chooses one of a turn's legal moves. `start` holds what is fixed for the whole match. */
export type Bot = (
  turn: Turn & { state: GameState },
  start: Start,
) => Move | string | Promise<Move | string>;

/** A move, with a value and a note for the bot's owner. A tournament can keep them in its logs. */
export type NotedMove = { move: Move | string; value?: number; note?: string };

/** A bot that can add a value and a note to its move. */
export type NotingBot = (...question: Parameters<Bot>) => NotedMove | Promise<NotedMove>;

export interface WaitOptions extends CallOptions {
  /** The longest wait; 60 by default, and at most. */
  waitSeconds?: number;
  /** True to get each event as a sentence too, in its `text`. */
  withText?: boolean;
}

type Said = MessageInitShape<typeof PlayRequestSchema>;

/** The refusals that mean only that the match goes on without the answer, or asks for it again. */
const HARMLESS = [
  ErrorReason.WRONG_TURN,
  ErrorReason.NOT_YOUR_TURN,
  ErrorReason.TIME_EXPIRED,
  ErrorReason.SEAT_FORFEITED,
  ErrorReason.MATCH_OVER,
  ErrorReason.MATCH_PAUSED,
  ErrorReason.STORAGE_FAILED,
];

/** All that a server keeps. It would refuse a message with a far longer one. */
const LONGEST_NOTE = 1000;

/** A place at a match. Save its three fields to go on later with `client.seat`. */
export class Seat {
  readonly #client: BaseClient;
  readonly #connection: Connection;

  constructor(
    client: BaseClient,
    connection: Connection,
    readonly matchId: string,
    /** Counts from 0. */
    readonly index: number,
    /** Plays the seat, so keep it secret. */
    readonly token: string,
  ) {
    this.#client = client;
    this.#connection = connection;
  }

  /** The seat's match as it stands, even if it is private. */
  getMatch(options?: CallOptions): Promise<Match> {
    return this.#client.getMatch(this.matchId, options);
  }

  /** Plays a move as the answer to a turn (a match's `turn`), and returns its event. */
  async submit(move: Move | string, turn: number, options?: CallOptions): Promise<Event> {
    const { matchId, token } = this;
    const request = { matchId, token, turn, move: toMove(move), requestId: randomText() };
    const reply = await this.#connection.retry(this.#client.matches.submitMove, request, options);
    return reply.event as Event;
  }

  /** `submit`, which then waits as `awaitTurn` does. It also gives what happened meanwhile. */
  submitAndWait(
    move: Move | string,
    turn: number,
    options: WaitOptions = {},
  ): Promise<SubmitMoveResponse> {
    const { matchId, token } = this;
    const { waitSeconds = 60, withText } = options;
    const request = {
      matchId,
      token,
      turn,
      move: toMove(move),
      requestId: randomText(),
      waitSeconds,
      withText,
    };
    return this.#connection.retry(
      this.#client.matches.submitMove,
      request,
      options,
      LONG_ATTEMPT_LIMIT_MS,
    );
  }

  /** The match, once this seat is to move, the match is over, or the wait has passed. */
  async awaitTurn(options: WaitOptions = {}): Promise<Match> {
    const request = {
      matchId: this.matchId,
      token: this.token,
      waitSeconds: options.waitSeconds ?? 60,
    };
    const { getMatch } = this.#client.matches;
    const reply = await this.#connection.retry(getMatch, request, options, LONG_ATTEMPT_LIMIT_MS);
    return reply.match as Match;
  }

  /** Makes an offer, which accepts it if the others have made it; or declines or withdraws it. */
  async offer(kind: OfferKind, action = OfferAction.MAKE, options?: CallOptions): Promise<Match> {
    const { matchId, token } = this;
    const request = { matchId, token, kind, action, requestId: randomText() };
    const reply = await this.#connection.retry(this.#client.matches.offer, request, options);
    return reply.match as Match;
  }

  /** The best moves of the seat's turn, if the match's policy allows hints. */
  async hint(options?: CallOptions): Promise<Candidate[]> {
    const request = { matchId: this.matchId, token: this.token };
    const { analyze } = this.#client.bots;
    return (await this.#connection.retry(analyze, request, options, LONG_ATTEMPT_LIMIT_MS))
      .candidates;
  }

  /** Forfeits the seat. */
  async resign(options?: CallOptions): Promise<void> {
    const { matchId, token } = this;
    await this.#connection.retry(this.#client.matches.resign, { matchId, token }, options);
  }

  /** Gives the seat up, in a match that has not started. */
  async leave(options?: CallOptions): Promise<void> {
    const { matchId, token } = this;
    await this.#connection.retry(this.#client.matches.leaveMatch, { matchId, token }, options);
  }

  /** This player's seat in the rematch of a finished match, which starts once all have asked. */
  async rematch(options?: CallOptions): Promise<Seat> {
    const { matchId, token } = this;
    const reply = await this.#connection.retry(
      this.#client.matches.rematch,
      { matchId, token, requestId: randomText() },
      options,
    );
    return this.#client.seat((reply.match as Match).id, token, reply.seat);
  }

  /**
   * Lets a bot play the seat until the match is over. The bot is asked once a turn, however often
   * the connection breaks. Its error or illegal move is thrown, but forfeits nothing.
   */
  play(bot: Bot, options: CallOptions = {}): Promise<Result> {
    return this.playWithNotes(withoutNotes(bot), options);
  }

  /** `play`, for a bot that adds values and notes to its moves. Only a tournament keeps them. */
  async playWithNotes(bot: NotingBot, options: CallOptions = {}): Promise<Result> {
    const pauses = new Pauses();
    let start = create(StartSchema);
    let answer: { turn: number; move: Move } | undefined;
    for (;;) {
      const { signal, end } = this.#connection.scope(options.signal);
      try {
        for await (const [{ kind }, say] of this.#attach(signal)) {
          if (kind.case === "start") start = kind.value;
          if (kind.case === "over") return kind.value.result as Result;
          if (kind.case !== "turn") continue;
          if (answer?.turn !== kind.value.number) {
            answer = await ask(bot, kind.value, start);
            pauses.reset();
          }
          say({ kind: { case: "answer", value: answer } });
        }
        await this.#connection.reconnect(pauses, signal);
      } finally {
        end();
      }
    }
  }

  /** Yields what one `Play` stream says, with a way to reply. It returns if the stream breaks. */
  async *#attach(signal: AbortSignal): AsyncGenerator<[PlayResponse, (said: Said) => void]> {
    const { matchId, token } = this;
    const unsaid: Said[] = [{ kind: { case: "attach", value: { matchId, token } } }];
    let [open, wake] = [true, () => {}];
    const say = (said: Said) => {
      unsaid.push(said);
      wake();
    };
    async function* requests() {
      while (open) {
        const said = unsaid.shift();
        if (said) yield said;
        else await new Promise<void>((resolve) => (wake = resolve));
      }
    }
    try {
      for await (const heard of this.#client.matches.play(requests(), { signal })) {
        this.#connection.reached = true;
        if (heard.kind.case === "refused") {
          const { reason, message } = heard.kind.value;
          const code = reason === "MALFORMED_MOVE" ? Code.InvalidArgument : Code.FailedPrecondition;
          const refusal = new AzulError(reasonNamed(reason), code, message);
          if (!HARMLESS.includes(refusal.reason)) throw refusal;
        }
        yield [heard, say];
      }
    } catch (cause) {
      throwIfFinal(cause, signal);
    } finally {
      open = false;
      wake();
    }
  }
}

export function withoutNotes(bot: Bot): NotingBot {
  return async (turn, start) => ({ move: await bot(turn, start) });
}

async function ask(bot: NotingBot, turn: Turn, start: Start) {
  const noted = await bot(turn as Turn & { state: GameState }, start);
  const note = noted.note?.slice(0, LONGEST_NOTE) ?? "";
  return { ...noted, turn: turn.number, move: toMove(noted.move), note };
}
