// Playing at the table.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import {
  assertAccessible,
  clickMove,
  drawing,
  drawingOf,
  EMPTY_BOARD,
  LAST_MOVE,
  launchBrowser,
  line,
  MID_DRAFT,
  openPage,
  PHONE,
  PLACES,
  says,
  Server,
  TILES,
} from "./harness.js";

const [server, browser] = await Promise.all([new Server("--test-mode").start(), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

async function lastMove(matchId, count) {
  let moves = [];
  for (let after = 0; moves.length < count;) {
    const { frames } = await server.call("PollEvents", { matchId, after });
    moves = [...moves, ...frames.flatMap(({ event }) => event.moved?.notation ?? [])];
    after += frames.length;
  }
  return moves.at(-1);
}

test("a whole game against a bot is played by clicks, and ends as the server says", async (t) => {
  const page = await openPage(t, browser);
  await page.goto(server.url);
  await page.getByLabel("Name in seat 1").fill("Ada");
  await page.getByLabel("Seat 2", { exact: true }).selectOption("bot:greedy");
  await assertAccessible(page);
  await page.getByRole("button", { name: "Start the match" }).click();

  const next = page.locator(`${TILES}, .scoring, .standings`).first();
  while ((await next.waitFor(), !(await page.locator(".standings").count()))) {
    if (await page.locator(TILES).count()) await clickMove(page);
    else await page.keyboard.press("Escape");
  }

  const { result, state, seats } = await server.matchOf(page);
  assert.equal(result.ending, "ENDING_ROW_COMPLETED");
  assert.deepEqual(await drawing(page), drawingOf(state));
  assert.match(
    await page.locator(".overlay h2").textContent(),
    new RegExp(seats[result.winners[0]].name),
  );
  await assertAccessible(page);

  await page.getByRole("link", { name: "Replay" }).click();
  await page.getByRole("slider").press("End");
  assert.deepEqual(await drawing(page), drawingOf(state));
});

test("only legal lines light up, with what fits and what falls, and another says why not", async (t) => {
  const page = await openPage(t, browser, { expected: /status of 400/, colorScheme: "dark" });
  await server.seat(page, ["Ada", "Grace"], { position: MID_DRAFT });
  await page.getByRole("button", { name: "Take 3 red from factory 1" }).click();
  const lit = await page
    .locator(PLACES)
    .evaluateAll((places) => places.map((place) => place.ariaLabel.split(":")[0]));
  assert.deepEqual(lit, ["line 1", "line 4", "line 5", "the floor"]);

  await line(page, 1).hover();
  await says(page, "1 on line 1 · 2 to the floor · costs 2 · scores 1 on the wall");
  assert.equal(await line(page, 1).locator(".note").textContent(), "↓2");
  assert.equal(await page.locator(".floor .spilled").count(), 2);
  await line(page, 4).locator(".ghost").nth(2).waitFor();
  await assertAccessible(page);

  await line(page, 2).click({ force: true });
  await says(page, "That line holds another color.");
  await line(page, 3).click({ force: true });
  await says(page, "That row of the wall has this color already.");
});

test("two people at one keyboard take turns, in any layout of its keys", async (t) => {
  const page = await openPage(t, browser);
  const { matchId } = await server.seat(page, ["Ada", "Grace"], { position: MID_DRAFT });
  await page.locator(TILES).first().waitFor();
  for (const key of ["ArrowRight", "Enter", "Escape", "ArrowRight", "Enter", "4"])
    await page.keyboard.press(key);
  assert.equal(await lastMove(matchId, 1), "1R4");

  await page.locator(`${TILES}:focus`).waitFor();
  await page.keyboard.press("Enter");
  await page.locator("body").dispatchEvent("keydown", { key: "כ", code: "KeyF" });
  assert.equal(await lastMove(matchId, 2), "2YF");
});

test("a phone plays in Hebrew, right to left, with the board not mirrored", async (t) => {
  const page = await openPage(t, browser, { ...PHONE, locale: "he-IL" });
  const { matchId } = await server.seat(page, ["נועה", "Grace", "Ada", "Alan"], { players: 4 });
  await page
    .getByRole("button", { name: /מתצוגת מפעל 9/ })
    .first()
    .tap();
  assert.equal(await page.getAttribute("html", "dir"), "rtl");
  const [lines, wall] = await Promise.all(
    [".lines", ".wall"].map((part) => page.locator(part).first().boundingBox()),
  );
  assert.ok(lines.x < wall.x);
  assert.ok(wall.y + wall.height < PHONE.viewport.height, "the board fits under the factories");
  assert.equal(
    await page.evaluate(() => document.documentElement.scrollWidth),
    PHONE.viewport.width,
  );
  await assertAccessible(page);
  await line(page, 5).tap();
  assert.match(await lastMove(matchId, 1), /^9.5$/);

  await page.getByRole("button", { name: "איך משחקים" }).tap();
  await assertAccessible(page);
  await page.getByRole("button", { name: "סגירה" }).tap();
  await page.getByRole("button", { name: "English" }).tap();
  await says(page, "Grace");
  assert.equal(await page.getAttribute("html", "dir"), "ltr");
});

test("a small phone brings the board to the tiles in hand, and enlarges the one being scored", async (t) => {
  const page = await openPage(t, browser, { ...PHONE, viewport: { width: 360, height: 560 } });
  const position = LAST_MOVE.replace(EMPTY_BOARD, EMPTY_BOARD.replace("0:-", "0:R"));
  await server.seat(page, ["Ada", "Ada"], { position });
  await says(page, "Ada (1)");
  await page.evaluate(() => {
    const large = (window.large = new Set());
    new MutationObserver(() => {
      const seat = document.querySelector(".seat:has(.points)");
      if (seat) large.add(`seat ${seat.dataset.seat} in place ${seat.dataset.place}`);
    }).observe(document.body, { childList: true, subtree: true });
  });
  await page.locator(TILES).tap();
  const floor = await page.locator(".floor").first().boundingBox();
  assert.ok(floor.y + floor.height <= 560);
  await line(page, 2).tap();
  await page.locator(".round-number", { hasText: "Round 4" }).waitFor({ state: "attached" });
  assert.deepEqual(await page.evaluate(() => [...window.large].sort()), [
    "seat 0 in place 0",
    "seat 1 in place 0",
  ]);
});

for (const reducedMotion of ["no-preference", "reduce"]) {
  test(`scoring is told step by step, and tiles fly unless motion is reduced: ${reducedMotion}`, async (t) => {
    const page = await openPage(t, browser, { reducedMotion });
    await server.seat(page, ["Ada", "Grace"], { position: LAST_MOVE });
    await page.locator(TILES).waitFor();
    await page.evaluate(() => {
      const seen = (window.seen = { steps: new Set(), flew: false });
      new MutationObserver(() => {
        const [points, detail] = [".points", ".detail"].map(
          (part) => document.querySelector(part)?.textContent,
        );
        if (points)
          seen.steps.add(
            `${points} (${document.querySelectorAll(".counted").length} lit) ${detail}`,
          );
        seen.flew ||= document.querySelector(".flights .tile") !== null;
      }).observe(document.body, { childList: true, subtree: true });
    });
    await page.locator(TILES).click();
    await line(page, 2).click();
    await page.locator(".round-number", { hasText: "Round 4" }).waitFor();

    const [steps, flew] = await page.evaluate(() => [[...window.seen.steps], window.seen.flew]);
    assert.deepEqual(steps, [
      "+5 (4 lit) 3 across + 2 down = 5 points",
      "−4 (3 lit) \u20681 + 1 + 2 = 4\u2069 points lost",
    ]);
    assert.equal(flew, reducedMotion !== "reduce");
    assert.equal((await drawing(page))[0].score, 7);
  });
}

test("the gray wall offers its open columns, and takes the one that is clicked", async (t) => {
  const page = await openPage(t, browser);
  const { matchId } = await server.seat(page, ["Ada", "Grace"], {
    position: LAST_MOVE.replace("official", "official,wall=gray"),
  });
  await page.locator(TILES).click();
  await line(page, 2).click();
  await says(page, "Choose a column of the wall for line 2.");
  await page.locator(".wall .note").nth(2).waitFor();
  assert.deepEqual(await page.locator(".wall .note").allTextContents(), ["+5", "+2", "+1"]);
  await assertAccessible(page);
  await page.getByRole("button", { name: "Hint" }).click();
  await page.locator(".wall .aimed:focus").waitFor();
  await page.getByRole("button", { name: "column 4" }).click();
  assert.equal(await lastMove(matchId, 2), "2@4");
});

test("a hint has words, outlasts the pointer, and leaves the move to the person", async (t) => {
  const page = await openPage(t, browser);
  const { matchId } = await server.seat(page, ["Ada", "Grace"], { position: LAST_MOVE });
  const answer = page.waitForResponse(/Analyze/);
  await page.getByRole("button", { name: "Hint" }).click();
  const [best] = (await (await answer).json()).candidates;
  await page.locator(".aimed").waitFor();
  await line(page, 2).hover();
  await line(page, 5).hover();
  await page.mouse.move(0, 0);
  await says(page, "Hint: 1 blue from the center to line 2");
  assert.equal(await page.locator(".line.suggested").count(), 1);
  assert.equal((await server.matchOf(page)).turn, 0);
  await page.keyboard.press("Enter");
  assert.equal(await lastMove(matchId, 1), best.notation);
});

test("a move whose answer is lost is played once", async (t) => {
  const page = await openPage(t, browser, { expected: /status of 503/ });
  const { matchId } = await server.seat(page, ["Ada", "Grace"], { position: MID_DRAFT });
  await server.call("TestingService/FailNextCall", { matchId, method: "SubmitMove" });
  const repeat = page.waitForResponse(
    (response) => /SubmitMove/.test(response.url()) && response.ok(),
  );
  await clickMove(page);
  await repeat;
  assert.equal((await server.matchOf(page)).turn, 1);
});

test("a move needn't wait for its previews, and calls off those that are late", async (t) => {
  const page = await openPage(t, browser);
  const { matchId } = await server.seat(page, ["Ada", "Grace"], { position: MID_DRAFT });
  await page.route(/PreviewMove/, () => {});
  const calledOff = page.waitForEvent("requestfailed", (request) =>
    /PreviewMove/.test(request.url()),
  );
  await clickMove(page);
  await calledOff;
  assert.equal(await lastMove(matchId, 1), "1B1");
});

test("clocks count down, and the server ends the game of a player who is late", async (t) => {
  const page = await openPage(t, browser);
  const { matchId } = await server.seat(page, ["Ada", "Grace"], { clock: { reserveSeconds: 600 } });
  await page.locator(".clock.running", { hasText: /^[89]:\d\d$/ }).waitFor();
  assert.equal(await page.locator(".clock").last().textContent(), "10:00");
  await server.call("TestingService/AdvanceClock", { matchId, seconds: 600 });
  await says(page, /Ada. ran out of time/);
  assert.equal(await page.locator(TILES).count(), 0);
});

test("resigning asks first", async (t) => {
  const page = await openPage(t, browser);
  await server.seat(page, ["Ada"], { seats: [{}, { bot: "random", name: "Bot" }] });
  await page.getByRole("button", { name: "Resign" }).click();
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.equal((await server.matchOf(page)).status, "MATCH_STATUS_RUNNING");
  await page.getByRole("button", { name: "Resign" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Resign" }).click();
  await page.getByRole("heading", { name: /Bot. wins/ }).waitFor();
});
