// The calls of a client, whatever carries them.

import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { createClient, type Client as Stub } from "@connectrpc/connect";
import { type CallOptions, type Connection, randomText } from "./connection.js";
import { AzulError } from "./errors.js";
import { ManagingCalls } from "./managing.js";
import { toMove } from "./notation.js";
import { type Bot, type NotingBot, Seat, withoutNotes } from "./seat.js";
import {
  BotService,
  CreateMatchRequestSchema,
  type CreateMatchResponse,
  ErrorReason,
  type EvaluateResponse,
  type Event,
  type GameState,
  type GetInfoResponse,
  type Match,
  type Move,
  type NamedEnding,
  type RenderRequestSchema,
  RulesService,
  ServerService,
  TestingService,
  TournamentService,
} from "./v1.js";

/** The fields of a `CreateMatchRequest`. */
export type MatchSettings = MessageInitShape<typeof CreateMatchRequestSchema>;

export interface JoinOptions extends CallOptions {
  /** The seat that you want, from 0; the first open one by default. */
  seat?: number;
  /** For a private match, the seat's invitation. */
  invitation?: string;
  /** Your own name for the player. It takes the admin key, or the creator's token from `withToken`. */
  playerId?: string;
}

export interface WatchOptions extends CallOptions {
  /** True to go on after the match ends, until it has a rematch. */
  untilRematch?: boolean;
  /** True to get each event as a sentence too, in its `text`. */
  withText?: boolean;
}

/** A connection to one server. Calls repeat themselves safely, and throw `AzulError`. */
export class BaseClient extends ManagingCalls {
  /** The generated stubs, as `matches` is one. They send the key, but don't retry. */
  readonly rules: Stub<typeof RulesService>;
  readonly bots: Stub<typeof BotService>;
  readonly testing: Stub<typeof TestingService>;
  readonly tournaments: Stub<typeof TournamentService>;
  readonly #connection: Connection;
  readonly #token: string;

  constructor(connection: Connection, token = "") {
    super(connection, token);
    this.rules = createClient(RulesService, connection.transport);
    this.bots = createClient(BotService, connection.transport);
    this.testing = createClient(TestingService, connection.transport);
    this.tournaments = createClient(TournamentService, connection.transport);
    this.#connection = connection;
    this.#token = token;
  }

  /** Ends the connection and every call on it. */
  close(): void {
    this.#connection.close();
  }

  /**
   * A client on the same connection that can read a private match, given a seat's token, an
   * invitation or the creator's token. With the creator's token it can also manage the match.
   */
  withToken(token: string): BaseClient {
    return new BaseClient(this.#connection, token);
  }

  /** Creates a match; by default with two seats and the official rules. */
  async createMatch(
    settings: MatchSettings = {},
    options?: CallOptions,
  ): Promise<CreateMatchResponse & { match: Match }> {
    const request = { ...create(CreateMatchRequestSchema, settings) };
    request.requestId ||= randomText();
    request.creatorToken ||= randomText();
    const reply = await this.#connection.retry(this.matches.createMatch, request, options);
    return { ...reply, match: reply.match as Match };
  }

  /** A match as it stands. */
  async getMatch(matchId: string, options?: CallOptions): Promise<Match> {
    const request = { matchId, token: this.#token };
    return (await this.#connection.retry(this.matches.getMatch, request, options)).match as Match;
  }

  /** A match so far as a text record. */
  async getRecord(matchId: string, options?: CallOptions): Promise<string> {
    const request = { matchId, token: this.#token };
    return (await this.#connection.retry(this.matches.getRecord, request, options)).record;
  }

  /** The state and the legal moves of any position; with a move, also what it does there. */
  async evaluate(
    position: string,
    move?: Move | string,
    options?: CallOptions,
  ): Promise<EvaluateResponse> {
    const request = { position, move: move === undefined ? undefined : toMove(move) };
    return this.#connection.retry(this.rules.evaluate, request, options);
  }

  /** Any position as plain text or as an SVG picture, with a move marked if one is given. */
  async render(
    request: MessageInitShape<typeof RenderRequestSchema>,
    options?: CallOptions,
  ): Promise<string> {
    return (await this.#connection.retry(this.rules.render, request, options)).text;
  }

  /** The server's `version`. */
  getInfo(options?: CallOptions): Promise<GetInfoResponse> {
    const { getInfo } = createClient(ServerService, this.#connection.transport);
    return this.#connection.retry(getInfo, {}, options);
  }

  /** Positions that one move ends in a known way, by name, such as `tie`. Only in test mode. */
  async namedEndings(options?: CallOptions): Promise<Record<string, NamedEnding>> {
    const { endings } = await this.#connection.retry(this.testing.listNamedEndings, {}, options);
    return Object.fromEntries(endings.map((ending) => [ending.name, ending]));
  }

  /** Takes an open seat. */
  async join(matchId: string, name: string, options: JoinOptions = {}): Promise<Seat> {
    const { seat, invitation, playerId } = options;
    const request = {
      matchId,
      name,
      seat,
      invitation,
      playerId,
      creatorToken: playerId ? this.#token : "",
      requestId: randomText(),
      token: randomText(),
    };
    const reply = await this.#connection.retry(this.matches.joinMatch, request, options);
    return this.seat(matchId, reply.token, reply.seat);
  }

  /** A seat that was taken earlier, from its saved token. */
  seat(matchId: string, token: string, index: number): Seat {
    return new Seat(this.withToken(token), this.#connection, matchId, index, token);
  }

  /** Lets a bot play an entrant's matches until the tournament is over. Not in a browser. */
  playTournament(token: string, bot: Bot, options?: CallOptions): Promise<void> {
    return this.playTournamentWithNotes(token, withoutNotes(bot), options);
  }

  /** `playTournament`, for a bot that adds values and notes to its moves. */
  async playTournamentWithNotes(
    token: string,
    bot: NotingBot,
    options?: CallOptions,
  ): Promise<void> {
    for (;;) {
      const next = await this.#connection.retry(this.tournaments.nextMatch, { token }, options);
      if (next.over) return;
      try {
        if (next.matchId) await this.seat(next.matchId, token, -1).playWithNotes(bot, options);
      } catch (error) {
        // A match is gone if the tournament was interrupted.
        if (AzulError.from(error).reason !== ErrorReason.MATCH_NOT_FOUND) throw error;
      }
    }
  }

  /**
   * Yields each event after the given number, with the game's state after it, until the match
   * ends. A broken stream is resumed with no gap and no repeat.
   */
  async *watch(
    matchId: string,
    after = 0,
    options: WatchOptions = {},
  ): AsyncGenerator<{ event: Event; state: GameState }, void> {
    const { untilRematch, withText } = options;
    const request = { matchId, token: this.#token, after, withState: true, untilRematch, withText };
    for await (const frame of this.#connection.follow(this.matches.watchMatch, request, options)) {
      const event = frame.event as Event;
      request.after = event.number;
      yield { event, state: frame.state as GameState };
      if (event.kind.case === "ended" && !untilRematch) return;
    }
  }
}
