// Plays a whole game through the service, while it, the server and the mailer each fail.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Client, formatMove, type Move } from "@azul-arena/client";
import { startServer } from "@azul-arena/client/testing";

interface Notice {
  key: string;
  to: string;
  game: string;
  turn: number;
  deadline: string;
}

const ADMIN_KEY = "the-admin-key-of-this-test";
const PLAYERS = ["ada", "grace"];

const folder = await mkdtemp(join(tmpdir(), "correspondence-"));
const keys = ["--admin-key", ADMIN_KEY, "--api-key", "a-key-that-no-device-holds"];
const azul = await startServer("--data", join(folder, "data"), ...keys);

const notices = new Map<string, Notice>();
let mailerIsDown = false;
let refusedNotices = 0;
const mailer = createServer(async (request, response) => {
  const notice = (await json(request).catch(() => undefined)) as Notice | undefined;
  if (mailerIsDown) refusedNotices += 1;
  else if (notice) notices.set(notice.key, notice);
  response.writeHead(mailerIsDown ? 503 : 204).end();
}).listen(0, "127.0.0.1");
await once(mailer, "listening");

let service = await startService();

after(async () => {
  await service.kill();
  mailer.close();
  await azul.stop();
  await rm(folder, { recursive: true });
});

async function startService() {
  const env = {
    AZUL_SERVER: azul.address,
    AZUL_API_KEY: ADMIN_KEY,
    APP_SECRET: "the-secret-of-this-test",
    MAILER_URL: `http://127.0.0.1:${(mailer.address() as AddressInfo).port}`,
    CURSOR_FILE: join(folder, "cursor"),
    RATINGS_FILE: join(folder, "ratings"),
    PORT: "0",
  };
  const main = fileURLToPath(new URL("main.js", import.meta.url));
  const child = spawn(process.execPath, [main], { env, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "close");
  const [url] = await once(createInterface(child.stdout), "line");
  return {
    async call(user: string, method: string, path: string) {
      return (await fetch(url + path, { method, headers: { "x-user": user } })).json();
    },
    async kill() {
      child.kill("SIGKILL");
      await ended;
    },
  };
}

async function until(condition: () => boolean | Promise<boolean>) {
  for (const start = Date.now(); !(await condition()); await sleep(20)) {
    assert.ok(Date.now() - start < 60_000, `still false after a minute: ${condition}`);
  }
}

test("a repeated challenge is one game, in which only its players move", async () => {
  const challenge = () => service.call("alan", "POST", "/games?opponent=edsger&key=first");
  const { game } = await challenge();

  assert.deepEqual(await challenge(), { game });
  assert.deepEqual(await service.call("alan", "GET", "/turns"), [{ game, turn: 0 }]);
  assert.deepEqual(await service.call("edsger", "GET", "/turns"), []);
  const move = `/moves?game=${game}&turn=0&move=1B1`;
  assert.equal((await service.call("edsger", "POST", move)).reason, "NOT_YOUR_TURN");
  assert.equal((await service.call("mallory", "POST", move)).reason, "WRONG_TOKEN");
});

test("two who ask for a quick match get one game, which is rated once", async () => {
  const users = ["barbara", "donald"];
  const [one, other] = await Promise.all(users.map((user) => service.call(user, "POST", "/quick")));
  assert.deepEqual(one, other);

  const { token } = await service.call("donald", "GET", "/token");
  await azul.client.seat(one.game, token, -1).resign();

  const ratings = () => service.call("donald", "GET", "/ratings");
  await until(async () => "donald" in (await ratings()));
  await service.kill();
  service = await startService();
  assert.deepEqual(await ratings(), { barbara: 1516, donald: 1484 });
});

test("each turn gets its notice, through every kind of restart", async () => {
  const { game } = await service.call("ada", "POST", "/games?opponent=grace&key=first");
  // The players' devices hold their seats' tokens, and no key.
  const keyless = new Client(azul.address);
  const devices = [];
  for (const [index, user] of PLAYERS.entries()) {
    const { token } = await service.call(user, "GET", "/token");
    devices.push(keyless.seat(game, token, index));
  }
  const admin = new Client(azul.address, { apiKey: ADMIN_KEY });
  const noticesOfGame = () => [...notices.values()].filter((notice) => notice.game === game);
  const turns: { turn: number; to?: string }[] = [];
  const faults: Record<number, () => Promise<unknown>> = {
    // Turns 3 to 5 are played while the service is down.
    3: service.kill,
    6: async () => {
      service = await startService();
      await until(() => noticesOfGame().length === turns.length);
    },
    9: azul.restart,
    // The service dies while it holds a notice that the mailer has refused.
    12: async () => {
      mailerIsDown = true;
    },
    14: async () => {
      await until(() => refusedNotices > 0);
      await service.kill();
      mailerIsDown = false;
      service = await startService();
    },
  };

  for (let match = await admin.getMatch(game); !match.result; match = await admin.getMatch(game)) {
    const { turn, toMove = 0, legalMoves } = match;
    const user = PLAYERS[toMove] as string;
    const move = formatMove(legalMoves[0] as Move);
    turns.push({ turn, to: user });
    await faults[turn]?.();
    if (turn < 6) {
      await devices[toMove]?.submit(move, turn);
    } else {
      const path = `/moves?game=${game}&turn=${turn}&move=${move}`;
      assert.deepEqual(await service.call(user, "POST", path), {});
    }
  }
  admin.close();
  keyless.close();

  assert.ok(turns.length > 14);
  await until(() => noticesOfGame().some(({ turn }) => turn === turns.length - 1));
  assert.deepEqual(
    noticesOfGame().map(({ turn, to }) => ({ turn, to })),
    turns,
  );
  for (const { deadline } of noticesOfGame()) {
    assert.equal(Math.round((Date.parse(deadline) - Date.now()) / 86_400_000), 3);
  }
});
