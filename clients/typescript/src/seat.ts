// A seat, and the two ways in which a function plays it.

import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import type { BaseClient } from "./client.js";
import {
  type CallOptions,
  type Connection,
  Pauses,
  randomText,
  throwIfFinal,
} from "./connection.js";
import { AzulError, reasonNamed } from "./errors.js";
import { toMove } from "./notation.js";
import {
  ErrorReason,
  type Event,
  type GameState,
  type Match,
  type Move,
  type PlayRequestSchema,
  type PlayResponse,
  type Result,
  type Start,
  StartSchema,
  type Turn,
  TurnSchema,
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

type Said = MessageInitShape<typeof PlayRequestSchema>;

/** The refusals that mean only that the match goes on without the answer, or asks for it again. */
const HARMLESS = [
  ErrorReason.WRONG_TURN,
  ErrorReason.NOT_YOUR_TURN,
  ErrorReason.TIME_EXPIRED,
  ErrorReason.SEAT_FORFEITED,
  ErrorReason.MATCH_OVER,
  ErrorReason.MATCH_PAUSED,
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
      { matchId, token },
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
  playWithNotes(bot: NotingBot, options: CallOptions = {}): Promise<Result> {
    return this.#connection.duplex ? this.#converse(bot, options) : this.#follow(bot, options);
  }

  async #converse(bot: NotingBot, options: CallOptions): Promise<Result> {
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
    const { readable, writable } = new TransformStream<Said, Said>();
    const writer = writable.getWriter();
    // A write fails only once the stream has ended, and reading it says why.
    const say = (said: Said) => void writer.write(said).catch(() => {});
    say({ kind: { case: "attach", value: { matchId: this.matchId, token: this.token } } });
    // Connect asks for an iterator more than once, which a generator allows and a stream does not.
    async function* requests() {
      for await (const said of readable) yield said;
    }
    try {
      for await (const heard of this.#client.matches.play(requests(), { signal })) {
        this.#connection.reached = true;
        if (heard.kind.case === "refused") {
          const { reason, message } = heard.kind.value;
          // After STORAGE_FAILED the server asks again.
          if (reason === "STORAGE_FAILED") continue;
          const code = reason === "MALFORMED_MOVE" ? Code.InvalidArgument : Code.FailedPrecondition;
          throwUnlessHarmless(new AzulError(reasonNamed(reason), code, message));
        }
        yield [heard, say];
      }
    } catch (cause) {
      throwIfFinal(cause, signal);
    } finally {
      writer.close().catch(() => {});
    }
  }

  /** Plays with a watch and single calls, since a browser has no two-way stream. */
  async #follow(bot: NotingBot, options: CallOptions): Promise<Result> {
    const { matchId, index: seat } = this;
    let match = await this.getMatch(options);
    const frames = this.#client.watch(matchId, match.lastEvent, options);
    let answer: { turn: number; move: Move } | undefined;
    try {
      while (!match.result) {
        const { turn: number, state, legalMoves, secondsLeft: seconds, rules, layout } = match;
        if (legalMoves.length > 0 && state?.toMove === seat && !match.paused) {
          const players = match.seats.map(({ name }) => name);
          const start = create(StartSchema, { matchId, seat, players, rules, layout });
          const turn = create(TurnSchema, { number, seat, state, legalMoves, seconds });
          if (answer?.turn !== number) answer = await ask(bot, turn, start);
          await this.submit(answer.move, number, options).catch(throwUnlessHarmless);
        }
        for (let seen = 0; seen <= match.lastEvent; ) {
          seen = (await frames.next()).value?.event.number ?? Number.POSITIVE_INFINITY;
        }
        match = await this.getMatch(options);
      }
      return match.result;
    } finally {
      await frames.return();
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

function throwUnlessHarmless(error: unknown): void {
  if (!(error instanceof AzulError && HARMLESS.includes(error.reason))) throw error;
}
