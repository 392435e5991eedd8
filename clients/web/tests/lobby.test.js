// Starting, joining and finding matches.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import {
  assertAccessible,
  clickMove,
  drawing,
  drawingOf,
  launchBrowser,
  openPage,
  PHONE,
  Server,
  TILES,
} from "./harness.js";

const [server, guarded, browser] = await Promise.all([
  new Server().start(),
  new Server("--api-key=sesame").start(),
  launchBrowser(),
]);
after(() => Promise.all([browser.close(), server.stop(), guarded.stop()]));

const start = (page) => page.getByRole("button", { name: "Start the match" }).click();
const seat = (page, number) => page.getByLabel(`Seat ${number}`, { exact: true });

test("two browsers keep their seats in a private match through a restart and a reload", async (t) => {
  const expected = /Failed to load resource: (net::ERR_|.*status of 403)/;
  const [ada, grace] = await Promise.all([
    openPage(t, browser, { expected }),
    openPage(t, browser, { expected, ...PHONE }),
  ]);
  const addresses = [];
  for (const page of [ada, grace]) page.on("request", (request) => addresses.push(request.url()));
  await ada.goto(server.url);
  await seat(ada, 2).selectOption("friend");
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
  await seat(page, 2).selectOption("bot:champion");
  await page.getByRole("slider").first().fill("2");
  await seat(page, 3).selectOption("here");
  await page.getByLabel("Name in seat 3").fill("  Grace ");
  await seat(page, 4).selectOption("bot:random");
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

test("hidden tabs leave the browser's six connections to the one in front", async (t) => {
  const page = await openPage(t, browser);
  const { matchId } = await server.seat(page, ["Ada", "Grace"], {});
  for (let count = 0; count < 6; count++) {
    const tab = await page.context().newPage();
    await tab.goto(`${server.url}/#/match/${matchId}`);
    const poll = tab.waitForRequest((request) => request.postDataJSON()?.waitSeconds === 0);
    await tab.locator(TILES).first().waitFor();
    // A headless browser hides no tab by itself.
    await tab.evaluate(() => {
      Object.defineProperty(document, "hidden", { value: true });
      document.dispatchEvent(new Event("visibilitychange"));
    });
    await poll;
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
