// A service for games that last days. docs/apps/backend.md explains it.

import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { AzulError, Client, Code, ErrorReason } from "@azul-arena/client";
import { Games } from "./games.js";
import { sendNotices } from "./notices.js";
import { Ratings } from "./ratings.js";

const {
  APP_SECRET,
  MAILER_URL,
  CURSOR_FILE = "cursor",
  RATINGS_FILE = "ratings.json",
  PORT = "3000",
} = process.env;
if (!APP_SECRET || !MAILER_URL) throw new Error("set APP_SECRET and MAILER_URL");

// The address and the admin key come from AZUL_SERVER and AZUL_API_KEY.
const games = new Games(new Client(), APP_SECRET);
// A user's request gives up after an outage of a minute, but the feed waits for as long as it takes.
const patientClient = new Client(undefined, { retrySeconds: Number.POSITIVE_INFINITY });
const ratings = new Ratings(RATINGS_FILE);

/** Returns the status and the body of the reply. */
async function answer(request: IncomingMessage, left: AbortSignal): Promise<[number, object]> {
  // This header stands in for your own login.
  const user = request.headers["x-user"];
  if (typeof user !== "string" || !user) return [401, { error: "name yourself in x-user" }];
  const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");
  const field = (name: string) => searchParams.get(name) ?? "";

  switch (`${request.method} ${pathname}`) {
    case "POST /games":
      if (!field("key") || !field("opponent") || field("opponent") === user) {
        return [400, { error: "give a key, and an opponent other than yourself" }];
      }
      return [200, { game: await games.start(user, field("opponent"), field("key")) }];
    case "POST /quick":
      return [200, { game: await games.quickMatch(user, left) }];
    case "GET /ratings":
      return [200, Object.fromEntries(ratings.byUser)];
    case "GET /turns":
      return [200, await games.awaiting(user)];
    case "POST /moves":
      if (!/^\d{1,9}$/.test(field("turn"))) return [400, { error: "give the turn's number" }];
      await games.move(user, field("game"), Number(field("turn")), field("move"));
      return [200, {}];
    case "GET /token":
      return [200, { token: games.seatToken(user) }];
    default:
      return [404, { error: "there is no such route" }];
  }
}

function refusal(cause: unknown): [number, object] {
  if (cause instanceof AzulError) {
    const status = cause.code === Code.Unavailable ? 503 : 400;
    return [status, { error: cause.message, reason: ErrorReason[cause.reason] }];
  }
  console.error(cause);
  return [500, { error: "the service has a fault" }];
}

const server = createServer(async (request, response) => {
  const leaving = new AbortController();
  response.once("close", () => leaving.abort());
  const [status, body] = await answer(request, leaving.signal).catch(refusal);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});
server.listen(Number(PORT), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
await Promise.all([
  sendNotices(patientClient, CURSOR_FILE, MAILER_URL),
  ratings.follow(patientClient),
]);
