// The app's games. The server holds all of them, so nothing here is stored.

import { createHmac, randomUUID } from "node:crypto";
import type { Client } from "@azul-arena/client";

/** Marks the app's matches, so that it can share a server with others. */
export const LABELS = { app: "correspondence" };
const SLOW = { moveSeconds: 3 * 24 * 60 * 60 };
const QUICK = { moveSeconds: 30 };

export class Games {
  readonly #client: Client;
  readonly #secret: string;
  #waiting?: { user: string; tell(game: Promise<string> | undefined): void };

  /** The client must have the admin key. Every token is derived from `secret`. */
  constructor(client: Client, secret: string) {
    this.#client = client;
    this.#secret = secret;
  }

  /** The token of a user's seat, in each of that user's games. */
  seatToken(user: string): string {
    return this.#derive("seat", user);
  }

  /** Starts a game, and returns its id. A repeat with the same `key` gives the same game. */
  async start(user: string, opponent: string, key: string, clock = SLOW): Promise<string> {
    const { match } = await this.#client.createMatch({
      labels: LABELS,
      private: true,
      clock,
      policy: { firstMoveSeconds: clock.moveSeconds },
      seats: [user, opponent].map((name) => ({
        name,
        playerId: name,
        token: this.seatToken(name),
      })),
      creatorToken: this.#derive("creator"),
      requestId: this.#derive("game", user, key),
    });
    return match.id;
  }

  /** Pairs a user with the next one who asks. It gives nothing if the user leaves or asks again. */
  async quickMatch(user: string, left: AbortSignal): Promise<string | undefined> {
    const other = this.#waiting;
    this.#waiting = undefined;
    const game =
      other && other.user !== user ? this.start(other.user, user, randomUUID(), QUICK) : undefined;
    other?.tell(game);
    return (
      game ??
      new Promise((tell) => {
        this.#waiting = { user, tell };
        left.onabort = () => {
          if (this.#waiting?.tell === tell) this.#waiting = undefined;
          tell(undefined);
        };
      })
    );
  }

  /** The games in which a user is to move. */
  async awaiting(user: string) {
    const filters = { labels: LABELS, playerId: user, toMove: true, includePrivate: true };
    const games = [];
    let pageToken = "";
    do {
      const page = await this.#client.listMatches({ ...filters, pageToken });
      games.push(...page.matches.map(({ id, turn }) => ({ game: id, turn })));
      pageToken = page.nextPageToken;
    } while (pageToken);
    return games;
  }

  /** Plays a move in notation. The server refuses it unless the open turn is this user's. */
  async move(user: string, game: string, turn: number, notation: string): Promise<void> {
    // Submitting a move does not need the seat's index.
    await this.#client.seat(game, this.seatToken(user), -1).submit(notation, turn);
  }

  #derive(...words: string[]): string {
    return createHmac("sha256", this.#secret).update(JSON.stringify(words)).digest("hex");
  }
}
