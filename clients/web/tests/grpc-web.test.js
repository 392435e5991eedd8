// gRPC-Web, as connect-web's transport speaks it from a page of another origin.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

import { launchBrowser, openPage, Server } from "./harness.js";

const contents = `
  export { Code, createClient } from "@connectrpc/connect";
  export { createGrpcWebTransport } from "@connectrpc/connect-web";
  export { MatchService } from "./src/v1.ts";
`;
const resolveDir = fileURLToPath(new URL("../../typescript", import.meta.url));
const { outputFiles } = await build({
  stdin: { contents, resolveDir },
  bundle: true,
  globalName: "library",
  write: false,
});

const site = createServer((_, response) =>
  response.setHeader("content-type", "text/html").end('<link rel="icon" href="data:,">'),
);
await once(site.listen(0, "127.0.0.1").unref(), "listening");
const origin = `http://127.0.0.1:${site.address().port}`;
const [server, browser] = await Promise.all([
  new Server(`--allow-origin=${origin}`).start(),
  launchBrowser(),
]);
after(() => Promise.all([browser.close(), server.stop()]));

/** A page whose `window.matches` is a client of `MatchService`. */
async function pageWithClient(t, useBinaryFormat) {
  // The transport aborts each request once it has read the trailers.
  const page = await openPage(t, browser, { expected: /net::ERR_ABORTED/ });
  await page.goto(origin);
  await page.addScriptTag({ content: outputFiles[0].text });
  await page.evaluate(
    (options) => {
      const { createClient, createGrpcWebTransport, MatchService } = window.library;
      window.matches = createClient(MatchService, createGrpcWebTransport(options));
    },
    { baseUrl: server.url, useBinaryFormat, defaultTimeoutMs: 120_000 },
  );
  return page;
}

for (const format of ["binary", "JSON"]) {
  test(`a whole game is played and watched in ${format}`, async (t) => {
    const page = await pageWithClient(t, format === "binary");
    const { matchId, seen, scores } = await page.evaluate(async () => {
      const { matches } = window;
      const matchId = (await matches.createMatch({ seats: [{}, { bot: "greedy" }] })).match.id;
      const { token } = await matches.joinMatch({ matchId, name: "Ada" });
      const seen = [];
      let scores;
      for await (const { event } of matches.watchMatch({ matchId })) {
        seen.push(event.number);
        const { state, turn, legalMoves, result } = (await matches.getMatch({ matchId })).match;
        if (result) scores = result.scores;
        else if (state.toMove === 0)
          await matches.submitMove({ matchId, token, turn, move: legalMoves[0] });
      }
      return { matchId, seen, scores };
    });
    const { match } = await server.call("GetMatch", { matchId });
    assert.equal(match.result.ending, "ENDING_ROW_COMPLETED");
    assert.deepEqual(scores, match.result.scores);
    assert.deepEqual(
      seen,
      Array.from({ length: match.lastEvent }, (_, index) => index + 1),
    );
  });
}

test("a refusal of a call or a stream has its code, sentence, detail and reason", async (t) => {
  const page = await pageWithClient(t, true);
  const refusals = await page.evaluate(async () => {
    const request = { matchId: "none" };
    const stream = window.matches.watchMatch(request)[Symbol.asyncIterator]();
    const outcomes = await Promise.allSettled([window.matches.getMatch(request), stream.next()]);
    return outcomes.map(({ reason: error }) => [
      window.library.Code[error.code],
      error.rawMessage,
      error.details[0].type,
      error.metadata.get("azul-reason"),
    ]);
  });
  const expected = ["NotFound", "no match has this id", "google.rpc.ErrorInfo", "MATCH_NOT_FOUND"];
  assert.deepEqual(refusals, [expected, expected]);
});
