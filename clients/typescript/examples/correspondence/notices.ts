// Tells players that it is their turn.

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client, FeedEntry } from "@azul-arena/client";
import { timestampDate } from "@bufbuild/protobuf/wkt";
import { LABELS } from "./games.js";

/** Posts a notice to the mailer for each turn, for ever. */
export async function sendNotices(client: Client, cursorFile: string, mailer: string) {
  const saved = existsSync(cursorFile) ? readFileSync(cursorFile, "utf8") : "";
  for await (const entry of client.watchFeed(saved, { labels: LABELS })) {
    if (entry.playerId) await post(mailer, entry);
    // The cursor is saved after the notice is sent, so a crash can repeat a notice but not lose it.
    writeFileSync(`${cursorFile}.new`, entry.cursor, { flush: true });
    renameSync(`${cursorFile}.new`, cursorFile);
  }
}

/** Tries until the mailer has accepted the notice. The mailer sends one mail for each key. */
async function post(mailer: string, { matchId, turn, playerId, deadline }: FeedEntry) {
  const body = JSON.stringify({
    key: `${matchId}/${turn}/${playerId}`,
    to: playerId,
    game: matchId,
    turn,
    deadline: deadline && timestampDate(deadline),
  });
  const headers = { "content-type": "application/json" };
  for (;;) {
    try {
      const signal = AbortSignal.timeout(10_000);
      const reply = await fetch(mailer, { method: "POST", headers, body, signal });
      await reply.body?.cancel();
      if (reply.ok) return;
      console.error(`the mailer answered ${reply.status}`);
    } catch (error) {
      console.error(`cannot reach the mailer: ${error}`);
    }
    await sleep(1000);
  }
}
