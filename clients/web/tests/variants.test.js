// Special factories, the mosaics and a board of one's own.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";

import {
  assertAccessible,
  button,
  drawing,
  drawingOf,
  EMPTY_BOARD,
  launchBrowser,
  line,
  openPage,
  PHONE,
  PLACES,
  playNotation,
  says,
  seatKind,
  Server,
  textOf,
  TILES,
} from "./harness.js";

const [server, browser] = await Promise.all([new Server().start(), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

const special = (factories, center = "*") =>
  `azul1 official,factories=special 1 draft 1 1 ${factories} ${center} ? 0,0,0,0,0 ${EMPTY_BOARD} ${EMPTY_BOARD}`;

function tilesOnFactories(page) {
  return page.$$eval(".factory", (plates) =>
    plates.map((plate) =>
      [...plate.querySelectorAll(".tile:not(.ghost)")]
        .map((tile) => tile.dataset.color[0])
        .join(""),
    ),
  );
}

/** Clicks the first thing on offer, and skips each scoring, until the result is shown. */
function playToEnd(page) {
  const step = (choices) => {
    const choice = choices.map((selector) => document.querySelector(selector)).find(Boolean);
    if (choice) choice.click();
    else document.querySelector(".scoring .skip")?.click();
    return document.querySelector(".standings");
  };
  return page.waitForFunction(step, [PLACES, TILES], { polling: 30, timeout: 300_000 });
}

describe("the lobby starts a game that is played to its end", { concurrency: true }, () => {
  for (const [choice, rules] of [
    ["Special factories", "official factories=special"],
    ["Mosaic 1", "official wall=mosaic1"],
    ["Mosaic 2", "official wall=mosaic2"],
  ]) {
    test(choice, async (t) => {
      const page = await openPage(t, browser, { viewport: { width: 360, height: 640 } });
      await page.goto(server.url);
      await seatKind(page, 2).selectOption("bot:greedy");
      await page.getByLabel(choice).check();
      await button(page, "Start the match").click();
      await playToEnd(page);
      const match = await server.matchOf(page);
      assert.equal(match.rules.text, rules);
      assert.deepEqual(await drawing(page), drawingOf(match.state));
    });
  }
});

test("each leftover color of the split factory goes to the neighbor that is chosen", async (t) => {
  const page = await openPage(t, browser, PHONE);
  await server.seat(page, ["Ada", "Grace"], {
    position: special("keep:BYYW/BYRW/-/YRRW/split:RKKW"),
  });
  assert.deepEqual(await page.locator(".specials li").allTextContents(), [
    "Leftovers stay on it",
    "Leftovers go to its neighbors",
  ]);
  await playNotation(page, "5K2");
  await says(page, "Leftovers: send 1 red");
  assert.deepEqual(await page.locator(TILES).evaluateAll((all) => all.map((it) => it.ariaLabel)), [
    "Send 1 red to factory 1",
    "Send 1 red to factory 4",
  ]);
  await assertAccessible(page);
  await button(page, "Send 1 red to factory 1").tap();
  await says(page, "Leftovers: send 1 white");
  await page.keyboard.press("4");
  await says(page, /Grace. to move.*sent 1 white to factory 4/);
  await playNotation(page, "1Y2");
  await says(page, /Ada. to move/);
  assert.deepEqual(await tilesOnFactories(page), ["brw", "byrw", "", "yrrww", ""]);
});

test("the shield leaves the ring, and catches one tile that would fall", async (t) => {
  const page = await openPage(t, browser);
  await server.seat(page, ["Ada", "Grace"], { position: special("shield:RRRW/extra:BYRKW/-/-/-") });
  await page.getByRole("button", { name: "Take 3 red" }).click();
  await line(page, 1).hover();
  await says(page, "with the shield · the shield catches one · costs 1");
  await line(page, 1).click();
  await says(page, /Grace. to move/);
  await page.locator('[data-seat="0"]').getByRole("img", { name: "the shield: 1 red" }).waitFor();
  assert.equal(await page.locator(".floor .tile").count(), 1);
  assert.equal(await page.locator(".factory.gone").count(), 1);
});

test("nine tiles stay on their plate", async (t) => {
  const page = await openPage(t, browser, PHONE);
  await server.seat(page, ["Ada", "Grace"], {
    position: special("pull_Y:BBYYYRKWW/split:-/-/-/-"),
  });
  await page.locator(TILES).first().waitFor();
  const plate = await page.locator(".factory").first().boundingBox();
  const tiles = await page.locator(".factory .tile").all();
  assert.equal(tiles.length, 9);
  for (const tile of tiles) {
    const { x, y, width } = await tile.boundingBox();
    const offset = Math.hypot(
      x + width / 2 - plate.x - plate.width / 2,
      y + width / 2 - plate.y - plate.height / 2,
    );
    assert.ok(offset + width / 2 < plate.width / 2);
  }
});

test("a doubled space is marked, and its scoring says why it is double", async (t) => {
  const page = await openPage(t, browser);
  const position = `azul1 official,wall=mosaic1 1 draft 1 2 -/-/-/-/- K ? 0,0,0,0,0 ${EMPTY_BOARD} ${EMPTY_BOARD.slice(0, -1)}*`;
  await server.seat(page, ["Ada", "Grace"], { position });
  await playNotation(page, "CK1");
  await page.locator('[data-factor="×2"] .note', { hasText: "+2" }).waitFor();
  assert.equal(await page.locator('[data-seat="0"] [data-factor]').count(), 5);
  await playNotation(page, "1@4");
  await page.locator(".gain").first().click();
  assert.match(
    await textOf(page.locator(".rounds li").first()),
    /1 point · ×2 on this space makes 2/,
  );
});

test("floor costs and bonuses of one's own are printed on the board", async (t) => {
  const page = await openPage(t, browser);
  await page.goto(server.url);
  await page.getByText("More options").click();
  await page.getByLabel("Floor costs").fill("1 0 1 2 1 2 3");
  await page.getByLabel("Bonuses").fill("3, 10, 12");
  await button(page, "Start the match").click();
  await page
    .getByRole("img", { name: "Bonuses: 3 a row, 10 a column, 12 a color" })
    .first()
    .waitFor();
  const costs = await page.$$eval('[data-seat="0"] [data-cost]', (all) =>
    all.map((it) => it.dataset.cost),
  );
  assert.deepEqual(costs, ["−1", "0", "−1", "−2", "−1", "−2", "−3"]);
});
