// Elo ratings, which follow from the feed's endings alone.

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import type { Client } from "@azul-arena/client";
import { LABELS } from "./games.js";

export class Ratings {
  readonly byUser: Map<string, number>;
  readonly #file: string;
  readonly #cursor: string;

  constructor(file: string) {
    const [cursor, ratings] = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : ["", []];
    [this.#file, this.#cursor, this.byUser] = [file, cursor, new Map(ratings)];
  }

  /** Rates each game as it ends, for ever. */
  async follow(client: Client): Promise<void> {
    const endings = client.watchFeed(this.#cursor, { labels: LABELS, kinds: ["ended"] });
    for await (const { matchId, cursor } of endings) {
      const { seats, result } = await client.getMatch(matchId);
      const [a, b] = seats.map((seat) => seat.playerId);
      const winners = result?.winners ?? []; // none if the game was called off
      if (a && b && winners.length) this.#rate(a, b, winners.includes(0) ? 1 / winners.length : 0);
      // The cursor and the ratings are saved as one, so each game counts exactly once.
      writeFileSync(`${this.#file}.new`, JSON.stringify([cursor, [...this.byUser]]), {
        flush: true,
      });
      renameSync(`${this.#file}.new`, this.#file);
    }
  }

  #rate(a: string, b: string, scoreOfA: number): void {
    const [ofA, ofB] = [this.byUser.get(a) ?? 1500, this.byUser.get(b) ?? 1500];
    const gain = 32 * (scoreOfA - 1 / (1 + 10 ** ((ofB - ofA) / 400)));
    this.byUser.set(a, ofA + gain).set(b, ofB - gain);
  }
}
