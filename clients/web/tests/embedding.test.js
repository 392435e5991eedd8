// Other frontends: the embedding guide's examples as they are printed, and the TypeScript client.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { build } from "esbuild";

import { launchBrowser, openPage, Server } from "./harness.js";

const guide = readFileSync(new URL("../../../docs/apps/embedding.md", import.meta.url), "utf8");
const example = (name) => guide.split(`<!-- file: ${name} -->`)[1].match(/```\w+\n(.*?)```/s)[1];

async function site() {
  const site = createServer(({ url }, response) =>
    response
      .setHeader("content-type", "text/html")
      .end(url === "/blank" ? '<link rel="icon" href="data:,">' : example("index.html")),
  );
  await once(site.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${site.address().port}`;
}

const [allowed, foreign] = await Promise.all([site(), site()]);
const [server, browser] = await Promise.all([
  new Server(`--allow-origin=${allowed}`).start(),
  launchBrowser(),
]);
after(() => Promise.all([browser.close(), server.stop()]));

test("the one-file page creates no match from an origin that is not allowed", async (t) => {
  const page = await openPage(t, browser, { expected: /CORS policy|net::ERR_FAILED/ });
  await page.goto(`${foreign}/?server=${server.url}`);
  await page.getByText("Failed to fetch").waitFor();
  assert.deepEqual((await server.call("ListMatches", {})).matches, []);
});

test("the one-file page plays a whole game from an allowed origin", async (t) => {
  const page = await openPage(t, browser);
  await page.goto(`${allowed}/?server=${server.url}`);
  const next = page.locator('button, h1:has-text("Final")').first();
  while (!(await next.textContent()).startsWith("Final")) await next.dispatchEvent("click");
  const [{ result }] = (await server.call("ListMatches", {})).matches;
  assert.equal(await next.textContent(), `Final: ${result.scores.join(" to ")}`);
});

test("the guide's undo takes a bot's reply back", async () => {
  const call = (method, request) => server.call(method, request);
  const undo = new Function("call", `return ${example("undo.js")}`)(call);
  const { id: matchId } = (await call("CreateMatch", { seats: [{}, { bot: "greedy" }] })).match;
  const { token } = await call("JoinMatch", { matchId, name: "You" });
  const { match: before } = await call("GetMatch", { matchId });
  const { event } = await call("SubmitMove", { matchId, token, move: before.legalMoves[0] });
  await call("PollEvents", { matchId, after: event.number });

  const { match } = await call("GetMatch", { matchId: (await undo(matchId, 0)).matchId });
  assert.deepEqual([match.state, match.legalMoves], [before.state, before.legalMoves]);
});

test("curl plays a whole game", async () => {
  const { stdout } = await promisify(execFile)("sh", [
    "-ec",
    example("game.sh"),
    "game.sh",
    server.url,
  ]);
  assert.equal(JSON.parse(stdout).ending, "ENDING_ROW_COMPLETED");
});

test("the TypeScript client plays in a browser, and its watch resumes after a restart", async (t) => {
  const entry = fileURLToPath(new URL("../../typescript/src/browser.ts", import.meta.url));
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    globalName: "azul",
    write: false,
  });
  const page = await openPage(t, browser, { expected: /Failed to load resource: net::ERR_/ });
  await page.goto(`${allowed}/blank`);
  await page.addScriptTag({ content: outputFiles[0].text });
  const matchId = await page.evaluate(async (url) => {
    const client = new window.azul.Client(url, { retrySeconds: 120 });
    const { match } = await client.createMatch({ seats: [{}, { bot: "greedy" }] });
    window.seen = [];
    window.watching = (async () => {
      for await (const { event } of client.watch(match.id)) window.seen.push(Number(event.number));
    })();
    window.seat = await client.join(match.id, "Ada");
    return match.id;
  }, server.url);
  await page.waitForFunction(() => window.seen.length > 1);

  await server.stop("SIGKILL");
  await server.start();
  const [scores, seen] = await page.evaluate(async () => {
    const result = await window.seat.play((turn) => turn.legalMoves[0]);
    await window.watching;
    return [result.scores, window.seen];
  });
  const { match } = await server.call("GetMatch", { matchId });
  assert.deepEqual(scores, match.result.scores);
  assert.deepEqual(
    seen,
    Array.from({ length: match.lastEvent }, (_, index) => index + 1),
  );
});
