// Starting, joining and finding matches.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import {
  assertAccessible,
  button,
  clickMove,
  drawing,
  drawingOf,
  launchBrowser,
  openPage,
  PHONE,
  seatKind,
  Server,
  textOf,
  TILES,
} from "./harness.js";

const [server, guarded, browser] = await Promise.all([
  new Server().start(),
  new Server("--api-key=sesame").start(),
  launchBrowser(),
]);
after(() => Promise.all([browser.close(), server.stop(), guarded.stop()]));

const start = (page) => page.getByRole("button", { name: "Start the match" }).click();

test("two browsers keep their seats in a private match through a restart and a reload", async (t) => {
  const expected = /Failed to load resource: (net::ERR_|.*status of 403)/;
  const [ada, grace] = await Promise.all([
    openPage(t, browser, { expected }),
    openPage(t, browser, { expected, ...PHONE }),
  ]);
  const addresses = [];
  for (const page of [ada, grace]) page.on("request", (request) => addresses.push(request.url()));
  await ada.goto(server.url);
  await seatKind(ada, 2).selectOption("friend");
  await ada.getByText("More options").click();
  await ada.getByLabel("Private").check();
  await start(ada);
  const link = await ada.getByLabel("Link for seat 2").inputValue();
  await assertAccessible(ada);

  await grace.goto(link.split("?")[0]);
  await grace.getByText("This match is private.").waitFor();
  await grace.goto(link);
  await grace.getByLabel("Your name").fill("Grace");
  await grace.getByRole("button", { name: "Join" }).click();
  await clickMove(ada);
  await grace.locator(TILES).first().waitFor();

  await server.stop("SIGKILL");
  await ada.getByText("Reconnecting…").waitFor();
  await clickMove(grace); // made while the server is down
  await server.start();
  await clickMove(ada);
  await ada.getByText("Reconnecting…").waitFor({ state: "detached" });
  await grace.reload();
  await clickMove(grace);
  await ada.locator(TILES).first().waitFor();
  await grace.locator(".words", { hasText: /Player 1. to move/ }).waitFor();

  const [, matchId, token] = link.match(/match\/(.+)\?.*invitation=(.+)/);
  const { match } = await server.call("GetMatch", { matchId, token });
  assert.equal(match.turn, 4);
  for (const page of [ada, grace]) assert.deepEqual(await drawing(page), drawingOf(match.state));
  assert.deepEqual(
    addresses.filter((address) => address.split("#")[0].includes(token)),
    [],
  );
  assert.ok(!grace.url().includes(token));
});

test("the form's choices become the match's settings", async (t) => {
  const page = await openPage(t, browser, { colorScheme: "dark" });
  await page.goto(server.url);
  await page.getByRole("radio", { name: "4" }).check();
  await seatKind(page, 2).selectOption("bot:champion");
  await page.getByRole("slider").first().fill("2");
  await seatKind(page, 3).selectOption("here");
  await page.getByLabel("Name in seat 3").fill("  Grace ");
  await seatKind(page, 4).selectOption("bot:random");
  await page.getByRole("combobox", { name: "Rules" }).selectOption("House");
  await page.getByRole("combobox", { name: "Clock" }).selectOption("15 min + 10 s");
  await page.getByRole("combobox", { name: "Who starts" }).selectOption("Seat 3");
  await page.getByText("More options").click();
  await page.getByLabel("Gray wall").check();
  await page.getByLabel("Unfinished lines").selectOption("Stay");
  await assertAccessible(page);
  await start(page);

  const { seats, rules, clock, firstPlayer } = await server.matchOf(page);
  assert.deepEqual(
    seats.map(({ name, bot }) => bot || name),
    ["Player 1", "champion:level=2", "Grace", "random"],
  );
  assert.deepEqual(
    [rules.discards, rules.unfinished, rules.wall],
    ["DISCARD_RULE_BAG", "UNFINISHED_RULE_KEEP", "WALL_RULE_GRAY"],
  );
  assert.deepEqual([clock.reserveSeconds, clock.incrementSeconds, firstPlayer], [900, 10, 2]);
});

test("a name that looks like markup stays text in the list, at the table and in the replay", async (t) => {
  const name = "<img src=x onerror=alert(1)>";
  const { match } = await server.call("CreateMatch", {});
  const matchId = match.id;
  const { token } = await server.call("JoinMatch", { matchId, name });
  const other = await server.call("JoinMatch", { matchId, name: "Grace" });
  const page = await openPage(t, browser);
  const shows = async (part) => {
    await page.locator(part, { hasText: name }).first().waitFor();
    assert.equal(await page.locator("img").count(), 0);
  };

  await page.goto(server.url);
  await shows(".matches a");
  await page.getByRole("link", { name }).click();
  await shows(".board");
  assert.equal(await page.locator(TILES).count(), 0, "a spectator gets no move");
  const [move] = (await server.matchOf(page)).legalMoves;
  await server.call("SubmitMove", { matchId, token, turn: 0, move });
  await shows(".detail");
  await server.call("Resign", { matchId, token: other.token });
  await shows(".overlay h2");
  await page.getByRole("link", { name: "Replay" }).click();
  await shows(".replay .board");
});

test("more tabs than a browser has connections all follow their match", async (t) => {
  const page = await openPage(t, browser);
  const { matchId } = await server.seat(page, ["Ada", "Grace"], {});
  for (let count = 0; count < 6; count++) {
    const tab = await page.context().newPage();
    await tab.goto(`${server.url}/#/match/${matchId}`);
    await tab.locator(TILES).first().waitFor();
  }
  await clickMove(page);
  await page
    .context()
    .pages()
    .at(-1)
    .locator(".words", { hasText: /Grace. to move/ })
    .waitFor();
});

test("a server's key is asked for until it is right, and then kept", async (t) => {
  const page = await openPage(t, browser, { expected: /status of 401/ });
  await page.goto(guarded.url);
  await page.getByLabel("API key").fill("barley");
  await page.keyboard.press("Enter");
  await page.getByText("The server refused that key.").waitFor();
  await page.getByLabel("API key").fill("sesame");
  await page.keyboard.press("Enter");
  await page.getByText("No matches yet.").waitFor();
  await page.reload();
  await page.getByText("No matches yet.").waitFor();
});

test("leaving the key prompt shows the next page, and closing a leftover one keeps the key", async (t) => {
  const page = await openPage(t, browser, { expected: /status of (401|404)/ });
  const leftover = await page.context().newPage();
  await leftover.goto(guarded.url);
  await leftover.getByLabel("API key").waitFor();

  const steps = [
    [/ListBots/, () => page.goto(guarded.url)],
    [/Replay/, () => page.goto(`${guarded.url}/#/match/absent`)],
    [/ListBots/, () => page.goBack()],
  ];
  for (const [call, go] of steps) {
    await Promise.all([page.waitForResponse(call), go()]);
    await page.getByLabel("API key").waitFor();
  }
  await page.getByLabel("API key").fill("sesame");
  await page.keyboard.press("Enter");
  await page.getByText("No matches yet.").waitFor();

  await button(leftover, "Close").click();
  await leftover.getByText("No matches yet.").waitFor();
  assert.equal(await page.evaluate(() => localStorage["azul.1.key"]), '"sesame"');
});

test("my matches come first, private ones too, and one that waits for me is marked", async (t) => {
  const page = await openPage(t, browser);
  await page.goto(server.url);
  await page.getByText("More options").click();
  await page.getByLabel("Private").check();
  await start(page);
  await page.locator(TILES).first().waitFor();
  const newer = await server.create(["Ada", "Grace"], { firstPlayer: 1 });
  const tab = await page.context().newPage();
  await server.open(tab, { matchId: newer.matchId, tokens: [newer.tokens[0]] });
  await tab.locator(".board").first().waitFor();

  await page.getByRole("link", { name: "Azul Arena" }).click();
  await page.locator(".mine li").nth(1).waitFor();
  assert.deepEqual(await page.locator(".mine .verb").allTextContents(), ["Your turn", "Resume"]);
  assert.match(await textOf(page.locator(".mine .due")), /Private/);
  assert.equal(await page.locator(".lobby h2").first().textContent(), "My matches");
  await assertAccessible(page);
});

test("the public list filters by status, says how a match ended, and keeps the focus", async (t) => {
  const resigned = await server.create(["Quitter", "Stayer"], {});
  await server.call("Resign", { matchId: resigned.matchId, token: resigned.tokens[0] });
  const { matchId, creatorToken } = await server.create(["Canceller"], {});
  await server.call("AbortMatch", { matchId, creatorToken });
  await server.create(["Waiter"], {});
  const page = await openPage(t, browser);
  const row = (name) => page.locator(".public a", { hasText: name });
  await page.goto(server.url);
  assert.match(await textOf(row("Quitter")), /Stayer wins · Quitter resigned · Official/);
  assert.match(await textOf(row("Canceller")), /Called off/);

  await page.getByRole("radio", { name: "Waiting" }).check();
  await row("Quitter").waitFor({ state: "detached" });
  await row("Waiter").focus();
  await server.create(["Latecomer"], {});
  await row("Latecomer").waitFor();
  assert.match(await textOf(page.locator(":focus")), /Waiter/);
  await button(page, "עברית").press("Enter");
  await page.locator(":focus", { hasText: "English" }).waitFor();
});

test("a list that fails leaves the lobby usable, and a start that hangs says so", async (t) => {
  const page = await openPage(t, browser, { expected: /status of 500/ });
  const failure = { status: 500, json: { code: "internal", message: "Out of order." } };
  await page.route(/ListMatches/, (route) => route.fulfill(failure));
  await page.route(/CreateMatch/, () => {}, { times: 1 });
  await page.goto(server.url);
  await page.getByText(/This list may be out of date.*Out of order/).waitFor();
  await start(page);
  await page.getByText("The server is slow to answer.").waitFor();
  await button(page, "Cancel").click();
  await start(page);
  await page.locator(TILES).first().waitFor();
});

test("a pasted name loses only its direction marks, and a refused one leaves no match", async (t) => {
  const page = await openPage(t, browser, { expected: /status of 400/ });
  const newest = async () => (await server.call("ListMatches", {})).matches[0]?.id;
  const before = await newest();
  await page.goto(server.url);
  await page.getByLabel("Name in seat 1").fill("A\u0007da");
  await start(page);
  await page.getByText("cannot hold the control character").waitFor();
  assert.equal(await newest(), before);
  await page.getByLabel("Name in seat 1").fill("\u202bנועה\u202c");
  await start(page);
  assert.equal((await server.matchOf(page)).seats[0].name, "נועה");
});
