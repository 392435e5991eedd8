// The calls of an app's backend: finding and managing matches, and the feed.

import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { createClient, type Client as Stub } from "@connectrpc/connect";
import {
  type CallOptions,
  type Connection,
  LONG_ATTEMPT_LIMIT_MS,
  randomText,
} from "./connection.js";
import { AzulError } from "./errors.js";
import {
  AddTimeRequestSchema,
  EndMatchRequestSchema,
  ErasePlayerRequestSchema,
  ErrorReason,
  type Event,
  type FeedEntry,
  ListMatchesRequestSchema,
  type ListMatchesResponse,
  MatchService,
  ReassignSeatRequestSchema,
  type Result,
  TakeBackRequestSchema,
} from "./v1.js";

/** What became of a seat. */
export interface Reassignment {
  event: Event;
  /** The seat's new token. It is empty if the seat was opened, or went to a bot. */
  token: string;
  /** The new invitation of an opened seat, if joining it takes one. */
  invitation: string;
}

/** Which entries of the feed to give, as in `WatchFeedRequest`. */
export interface FeedOptions extends CallOptions {
  fromNow?: boolean;
  labels?: Record<string, string>;
  kinds?: string[];
}

/** Managing a match takes the admin key, or the creator's token from `withToken`. */
export class ManagingCalls {
  /** The generated stub of `MatchService`. It sends the key, but doesn't retry. */
  readonly matches: Stub<typeof MatchService>;
  readonly #connection: Connection;
  readonly #creatorToken: string;

  constructor(connection: Connection, creatorToken: string) {
    this.matches = createClient(MatchService, connection.transport);
    this.#connection = connection;
    this.#creatorToken = creatorToken;
  }

  /**
   * One page of the matches that pass the filters, newest first. With a creator's token, it lists
   * only the matches that were created with that token.
   */
  listMatches(
    filters: MessageInitShape<typeof ListMatchesRequestSchema> = {},
    options?: CallOptions,
  ): Promise<ListMatchesResponse> {
    const request = { ...create(ListMatchesRequestSchema, filters) };
    request.creatorToken ||= this.#creatorToken;
    return this.#connection.retry(this.matches.listMatches, request, options);
  }

  /** Undoes the last moves of a match, and returns the event that says so. */
  async takeBack(
    wish: MessageInitShape<typeof TakeBackRequestSchema>,
    options?: CallOptions,
  ): Promise<Event> {
    const request = { ...create(TakeBackRequestSchema, wish) };
    request.creatorToken ||= this.#creatorToken;
    request.requestId ||= randomText();
    return (await this.#connection.retry(this.matches.takeBack, request, options)).event as Event;
  }

  /** Gives a seat to the `holder` that the request names, or else to a new random token. */
  async reassignSeat(
    wish: MessageInitShape<typeof ReassignSeatRequestSchema>,
    options?: CallOptions,
  ): Promise<Reassignment> {
    const request = { ...create(ReassignSeatRequestSchema, wish) };
    request.creatorToken ||= this.#creatorToken;
    request.requestId ||= randomText();
    if (!request.holder.case) request.holder = { case: "token", value: randomText() };
    const reply = await this.#connection.retry(this.matches.reassignSeat, request, options);
    const token = request.holder.case === "token" ? request.holder.value : "";
    return { event: reply.event as Event, token, invitation: reply.invitation };
  }

  /** Stops play, the clock and the expiry. */
  async pauseMatch(matchId: string, options?: CallOptions): Promise<void> {
    const request = { matchId, creatorToken: this.#creatorToken, requestId: randomText() };
    await this.#connection.retry(this.matches.pauseMatch, request, options);
  }

  /** Lets a paused match go on. */
  async resumeMatch(matchId: string, options?: CallOptions): Promise<void> {
    const request = { matchId, creatorToken: this.#creatorToken, requestId: randomText() };
    await this.#connection.retry(this.matches.resumeMatch, request, options);
  }

  /** Gives a seat more time, and returns the event that says so. */
  async addTime(
    wish: MessageInitShape<typeof AddTimeRequestSchema>,
    options?: CallOptions,
  ): Promise<Event> {
    const request = { ...create(AddTimeRequestSchema, wish) };
    request.creatorToken ||= this.#creatorToken;
    request.requestId ||= randomText();
    return (await this.#connection.retry(this.matches.addTime, request, options)).event as Event;
  }

  /** Ends a match with the winners that the request names. */
  async endMatch(
    wish: MessageInitShape<typeof EndMatchRequestSchema>,
    options?: CallOptions,
  ): Promise<Result> {
    const request = { ...create(EndMatchRequestSchema, wish) };
    request.creatorToken ||= this.#creatorToken;
    return (await this.#connection.retry(this.matches.endMatch, request, options)).result as Result;
  }

  /** A token that can only read the match, so many moves late, and needs no API key. */
  async createWatchToken(matchId: string, lagMoves = 0, options?: CallOptions): Promise<string> {
    const request = { matchId, creatorToken: this.#creatorToken, lagMoves };
    return (await this.#connection.retry(this.matches.createWatchToken, request, options)).token;
  }

  /** Ends every token of a player. Returns how many matches its last attempt changed. */
  async revokePlayer(playerId: string, options?: CallOptions): Promise<number> {
    const request = { playerId, requestId: randomText() };
    const { revokePlayer } = this.matches;
    const reply = await this.#connection.retry(
      revokePlayer,
      request,
      options,
      LONG_ATTEMPT_LIMIT_MS,
    );
    return reply.matches;
  }

  /** Ends a match with no winner. */
  async abortMatch(matchId: string, options?: CallOptions): Promise<void> {
    const request = { matchId, creatorToken: this.#creatorToken };
    await this.#connection.retry(this.matches.abortMatch, request, options);
  }

  /** Removes a match for good. */
  async deleteMatch(matchId: string, options?: CallOptions): Promise<void> {
    let attempts = 0;
    const attempt: typeof this.matches.deleteMatch = (request, attemptOptions) => {
      attempts += 1;
      return this.matches.deleteMatch(request, attemptOptions);
    };
    try {
      await this.#connection.retry(attempt, { matchId, creatorToken: this.#creatorToken }, options);
    } catch (error) {
      // If a repeat finds no match, an earlier attempt worked and its reply was lost.
      if (attempts < 2 || AzulError.from(error).reason !== ErrorReason.MATCH_NOT_FOUND) throw error;
    }
  }

  /**
   * Removes a player's name and id from one match, or from all if the request names none. Returns
   * how many matches its last attempt changed.
   */
  async erasePlayer(
    wish: MessageInitShape<typeof ErasePlayerRequestSchema>,
    options?: CallOptions,
  ): Promise<number> {
    const request = { ...create(ErasePlayerRequestSchema, wish) };
    request.creatorToken ||= this.#creatorToken;
    const { erasePlayer } = this.matches;
    const reply = await this.#connection.retry(
      erasePlayer,
      request,
      options,
      LONG_ATTEMPT_LIMIT_MS,
    );
    return reply.matches;
  }

  /**
   * Yields every event of every match after a cursor, for ever. It takes the admin key. A broken
   * stream is resumed with no gap and no repeat.
   */
  async *watchFeed(after = "", options: FeedOptions = {}): AsyncGenerator<FeedEntry, void> {
    const { fromNow, labels, kinds } = options;
    const request = { after, fromNow, labels, kinds };
    const replies = this.#connection.follow(this.matches.watchFeed, request, options);
    for await (const { entry, cursor } of replies) {
      request.after = entry?.cursor ?? cursor;
      if (entry) yield entry;
    }
  }

  /**
   * The feed's next entries after a cursor. If there is none yet, it waits: 25 seconds by default,
   * and 60 at most. It takes the admin key.
   */
  async pollFeed(after = "", waitSeconds?: number, options?: CallOptions): Promise<FeedEntry[]> {
    const request = { after, waitSeconds };
    const { pollFeed } = this.matches;
    const reply = await this.#connection.retry(pollFeed, request, options, LONG_ATTEMPT_LIMIT_MS);
    return reply.entries;
  }
}
