// An integration test that starts its own server. Copy it to begin yours.

import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { ErrorReason, formatMove } from "@azul-arena/client";
import { startServer } from "@azul-arena/client/testing";

const { client, stop } = await startServer("--stop-clocks");
after(stop);

test("a move out of turn is refused with its reason", async () => {
  const { match } = await client.createMatch({ seed: 7n });
  const ada = await client.join(match.id, "Ada");
  const grace = await client.join(match.id, "Grace");
  const [move] = (await client.getMatch(match.id)).legalMoves;
  assert.ok(move);

  await assert.rejects(grace.submit(move, 0), { reason: ErrorReason.NOT_YOUR_TURN });
  const { kind } = await ada.submit(move, 0);
  assert.equal(kind.case === "moved" && kind.value.notation, formatMove(move));
});

test("a seat that runs out of time loses", async () => {
  const { match } = await client.createMatch({ clock: { moveSeconds: 60 } });
  await client.join(match.id, "Ada");
  const grace = await client.join(match.id, "Grace");

  await client.testing.advanceClock({ matchId: match.id, seconds: 61 });

  assert.deepEqual((await client.getMatch(match.id)).result?.winners, [grace.index]);
});

test("a tie is a shared win", async () => {
  const { tie } = await client.namedEndings();
  assert.ok(tie);
  const { match } = await client.createMatch({ start: { case: "position", value: tie.position } });
  const ada = await client.join(match.id, "Ada");
  await client.join(match.id, "Grace");

  await ada.submit(tie.notation, 0);

  assert.deepEqual((await client.getMatch(match.id)).result?.winners, [0, 1]);
});

test("a match survives a crash", async (t) => {
  const data = await mkdtemp(join(tmpdir(), "azul-"));
  const server = await startServer("--data", data, "--api-key", "key");
  t.after(() => server.stop().then(() => rm(data, { recursive: true })));
  const { match } = await server.client.createMatch();
  const getOverHttp = () =>
    fetch(`http://${server.httpAddress}/azul.v1.MatchService/GetMatch`, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: "Bearer key" },
      body: JSON.stringify({ matchId: match.id }),
    });

  await server.kill();
  await assert.rejects(getOverHttp());
  await server.restart();

  await server.client.join(match.id, "Ada");
  assert.equal((await (await getOverHttp()).json()).match.seats[0].name, "Ada");
});
