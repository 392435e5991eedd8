// An integration test that starts its own server. Copy it to begin yours.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { ErrorReason, formatMove } from "@azul-arena/client";
import { startServer } from "@azul-arena/client/testing";

const { client, stop } = await startServer();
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
  await client.testing.stopClock({ matchId: match.id });
  await client.join(match.id, "Ada");
  const grace = await client.join(match.id, "Grace");

  await client.testing.advanceClock({ matchId: match.id, seconds: 61 });

  assert.deepEqual((await client.getMatch(match.id)).result?.winners, [grace.index]);
});
