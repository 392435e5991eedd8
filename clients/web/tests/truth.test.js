// What the table says and draws is so, in the cases where that is easy to get wrong.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import {
  assertAccessible,
  clickMove,
  EMPTY_BOARD,
  LAST_MOVE,
  launchBrowser,
  line,
  openPage,
  says,
  Server,
  textOf,
  TILES,
} from "./harness.js";

const [server, browser] = await Promise.all([new Server("--test-mode").start(), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

const BARE_WALL = "...../...../...../...../.....";

async function standings(page) {
  await page.locator(".standings").waitFor();
  return Promise.all((await page.locator(".standings li").all()).map(textOf));
}

test("a preview counts the tile that a full line above lays first", async (t) => {
  const page = await openPage(t, browser);
  const position = `azul1 official 1 draft 1 1 WWKK/-/-/-/- * ? 0,0,0,0,0 0:B/-/-/-/-:${BARE_WALL}:- ${EMPTY_BOARD}`;
  await server.seat(page, ["Ada", "Grace"], { position });
  await page.getByRole("button", { name: "Take 2 white" }).click();
  await line(page, 2).hover();
  await says(page, "2 on line 2 · scores 2 on the wall");
});

test("the result names places, explains a tie-break, and takes the focus", async (t) => {
  const page = await openPage(t, browser);
  const boards = `22:-/-/-/-/-:.YRKW/WB.../KW.../...../.....:* 14:W/-/-/-/-:BYRK./...../...../...../.....:-`;
  const position = `azul1 official 5 draft 1 1 -/-/-/-/- B ? 0,0,0,0,0 ${boards}`;
  await server.seat(page, ["Ada", "Grace"], { position });
  await page.locator(TILES).press("Enter");
  await page.keyboard.press("5");
  assert.deepEqual(await standings(page), [
    "1stGracewins the tie with more complete rows21",
    "2ndAda21",
  ]);
  assert.equal(await textOf(page.locator(":focus")), "Grace wins");
});

test("a player who resigned is not told to move, and the result explains the last place", async (t) => {
  const page = await openPage(t, browser);
  const game = await server.create(["Ada", "Grace", "Alan"], { players: 3, firstPlayer: 2 });
  const { matchId, tokens } = game;
  await server.open(page, { matchId, tokens: [tokens[0]] });
  await says(page, /Alan. to move/);
  await page.locator(".headline").evaluate((headline) => {
    const note = () => window.headlines.push(headline.textContent);
    window.headlines = [];
    new MutationObserver(note).observe(headline, { childList: true });
  });
  await server.call("Resign", { matchId, token: tokens[0] });
  await server.move(game);
  await says(page, /Grace. to move.*played by the referee/);
  assert.ok(!(await page.evaluate(() => window.headlines)).includes("Your turn"));

  await server.call("Resign", { matchId, token: tokens[2] });
  assert.match((await standings(page))[1], /Adaresigned, so comes last/);
});

test("a line that drops from the gray wall is in the floor's total", async (t) => {
  const page = await openPage(t, browser);
  // Row 1 has only its first column open, and that column has blue already.
  const board = "9:B/YY/-/-/-:.YRKW/B..../...../...../.....:*";
  const position = `azul1 official,wall=gray 3 draft 1 1 -/-/-/-/- K ? 0,0,0,0,0 ${board} ${EMPTY_BOARD}`;
  await server.seat(page, ["Ada", "Grace"], { position });
  await page.locator(TILES).click();
  await line(page, 5).click();
  await says(page, "Line 1 has no open column");
  assert.equal(await textOf(page.locator(".floor-cost").first()), "−2");
});

test("a house game has no lid, and the marker lies beside a full floor", async (t) => {
  const page = await openPage(t, browser);
  const position = `azul1 house 1 draft 1 1 RRRR/-/-/-/- *B ? 0,0,0,0,0 0:-/-/-/-/-:${BARE_WALL}:KKKKKKK ${EMPTY_BOARD}`;
  await server.seat(page, ["Ada", "Grace"], { position });
  await page.getByRole("button", { name: "Take 1 blue" }).click();
  await line(page, 1).click();
  await says(page, /Grace. to move/);
  assert.equal(await page.locator('.floor [data-color="marker"]').count(), 1);
  assert.equal(await page.locator(".lid").isVisible(), false);
});

test("seat 2's running clock looks like seat 1's, and counts on while the page is cut off", async (t) => {
  const page = await openPage(t, browser, { expected: /net::ERR_|status of 503|WebSocket/ });
  await server.seat(page, ["Ada", "Grace"], { clock: { reserveSeconds: 600 } });
  const color = (seat) =>
    page
      .locator(`[data-seat="${seat}"] .clock.running`)
      .evaluate((clock) => getComputedStyle(clock).backgroundColor);
  const first = await color(0);
  await clickMove(page);
  assert.equal(await color(1), first);

  await page.context().setOffline(true);
  await page.getByText("the clock is still running").waitFor();
  const clock = page.locator('[data-seat="1"] .clock.stale');
  const shown = await clock.textContent();
  assert.match(shown, /^≥ \d/);
  await clock.filter({ hasNotText: shown }).waitFor();
  await page.context().setOffline(false);
  await color(1);
  assert.equal(await page.locator(".notices > *").count(), 0);
});

test("the link of a match that was called off says so, in the page's language", async (t) => {
  const page = await openPage(t, browser, { locale: "he-IL" });
  const { matchId, creatorToken } = await server.create(["Ada"], {});
  await server.call("AbortMatch", { matchId, creatorToken });
  await page.goto(`${server.url}/#/match/${matchId}?seat=2`);
  await page.getByRole("heading", { name: "המשחק בוטל" }).waitFor();
  assert.doesNotMatch(await textOf(page.locator(".words")), /[a-z]/);
  assert.equal(await page.locator(".toast").textContent(), "");

  await page.goto(`${server.url}/#/match/`);
  await page.getByText("אין כאן משחק כזה.").waitFor();
});

test("each round's scoring can be read afterward, also after a reload and in the replay", async (t) => {
  const page = await openPage(t, browser);
  const { matchId } = await server.seat(page, ["Ada", "Grace"], { position: LAST_MOVE });
  await page.locator(TILES).click();
  await line(page, 2).click();
  await says(page, /Round 3 is scored · .Ada. 6 → 7 · .Grace. 0 → 0/);
  for (const place of [`match/${matchId}?again`, `replay/${matchId}?step=1`]) {
    await page.goto(`${server.url}/#/${place}`);
    await page.getByRole("button", { name: /Round 3:.\+1. · see how/ }).press("Enter");
    assert.deepEqual(await Promise.all((await page.locator(".rounds li").all()).map(textOf)), [
      "line 23 across + 2 down = 5 points+5",
      "the floor1 + 1 + 2 = 4 points lost−4",
      "No line was full, and the floor was empty.",
    ]);
    await assertAccessible(page);
  }
});
