// A player keeps their seat and their time, whatever the network or the keyboard does.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import {
  button,
  clickMove,
  joinAs,
  launchBrowser,
  MID_DRAFT,
  openPage,
  PLACES,
  says,
  seatKind,
  Server,
  textOf,
  TILES,
} from "./harness.js";

const [server, browser] = await Promise.all([new Server().start(), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

/** Lets the next call of this name reach the server, and never gives the page its reply. */
async function loseReply(page, method) {
  let lost;
  const reply = new Promise((resolve) => (lost = resolve));
  const swallow = async (route) => lost(await (await route.fetch()).json());
  await page.route(new RegExp(method), swallow, { times: 1 });
  return { reply };
}

test("a socket that goes silent is given up, and the turn still arrives", async (t) => {
  const page = await openPage(t, browser);
  const game = await server.create(["Ada", "Grace"], { firstPlayer: 1 });
  await page.routeWebSocket(/WatchMatch/, () => {});
  await server.open(page, { matchId: game.matchId, tokens: [game.tokens[0]] });
  await says(page, /Grace. to move/);
  await server.move(game);
  await says(page, "Your turn");
});

test("moves arrive over the socket, with no poll", async (t) => {
  const page = await openPage(t, browser);
  const polls = [];
  page.on("request", (request) => /PollEvents/.test(request.url()) && polls.push(request));
  await server.seat(page, ["Ada"], { seats: [{}, { bot: "random" }] });
  await clickMove(page);
  await says(page, /Your turn.*random. took/);
  assert.deepEqual(polls, []);
});

for (const method of ["CreateMatch", "JoinMatch"]) {
  test(`a reload while Start is unanswered keeps the seat: ${method}`, async (t) => {
    const page = await openPage(t, browser);
    const { reply } = await loseReply(page, method);
    await page.goto(server.url);
    await page.getByLabel("Name in seat 1").fill(`Lost ${method}`);
    await seatKind(page, 2).selectOption("bot:random");
    await button(page, "Start the match").click();
    await reply;
    const [made] = (await server.call("ListMatches", {})).matches;
    await page.reload();
    await says(page, "Your turn");
    const { id, seats } = await server.matchOf(page);
    assert.deepEqual([id, seats[0].name], [made.id, `Lost ${method}`]);
  });
}

test("a reload while Join is unanswered keeps the seat, in a private match too", async (t) => {
  const page = await openPage(t, browser);
  const settings = { private: true, seats: [{}, { bot: "random" }] };
  const { match, invitations } = await server.call("CreateMatch", settings);
  const { reply } = await loseReply(page, "JoinMatch");
  await page.goto(`${server.url}/#/match/${match.id}?seat=1&invitation=${invitations[0]}`);
  await joinAs(page, "Grace");
  await reply;
  await page.reload();
  await says(page, "Your turn");
  assert.doesNotMatch(page.url(), /invitation/);
});

test("a host in the lobby is called to a timed match that has begun", async (t) => {
  const page = await openPage(t, browser);
  const { matchId } = await server.seat(page, ["Ada"], { clock: { reserveSeconds: 300 } });
  await says(page, "Waiting for players");
  await page.getByRole("link", { name: "Azul Arena" }).click();
  await page.locator(".mine li").waitFor();
  await server.call("JoinMatch", { matchId, name: "Grace" });
  await page.getByRole("link", { name: "Your turn, and your clock is running" }).click();
  await page.locator(TILES).first().waitFor();
});

test("on a clock, a round's scoring is one notice and not a story that uses the player's time", async (t) => {
  const page = await openPage(t, browser, { reducedMotion: "no-preference" });
  const full = "0:B/YY/RRR/-/-:...../...../...../...../.....:";
  const boards = `${full}* ${full}K ${full}K ${full}K`;
  const position = `azul1 official 1 draft 1 1 -/-/-/-/-/-/-/-/- W ? 0,0,0,0,0 ${boards}`;
  await server.seat(page, ["A", "B", "C", "D"], { position, clock: { moveSeconds: 300 } });
  await page.locator(TILES).waitFor();
  await page.evaluate(() => {
    const watch = () => (window.told ||= document.querySelector(".scoring") !== null);
    new MutationObserver(watch).observe(document.body, { attributes: true, subtree: true });
  });
  await clickMove(page);
  const notice = page.locator(".toast", { hasText: "Round 1 is scored" });
  assert.match(await textOf(notice), /A 0 → 2 · B 0 → 2 · C 0 → 2 · D 0 → 2/);
  await page.locator(TILES).nth(5).waitFor();
  assert.equal(await page.evaluate(() => window.told), false);
});

test("a key that is held down plays no move", async (t) => {
  const page = await openPage(t, browser);
  await server.seat(page, ["Ada", "Grace"], { position: MID_DRAFT });
  await page.locator(TILES).first().focus();
  for (let count = 0; count < 10; count++) await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  assert.equal(await page.locator(`${PLACES}:focus`).count(), 1);

  await page.keyboard.down("Enter");
  await says(page, /Grace. to move/);
  for (let count = 0; count < 10; count++) await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  assert.equal(await page.locator(PLACES).count(), 0);
  assert.equal((await server.matchOf(page)).turn, 1);
});

test("on a shared device, Resign asks who resigns", async (t) => {
  const page = await openPage(t, browser);
  await server.seat(page, ["Ada", "Grace"], {});
  await button(page, "Resign").click();
  await page.getByLabel("Who resigns").selectOption("1");
  await button(page.getByRole("dialog"), "Resign").click();
  await page.getByRole("heading", { name: /Ada. wins/ }).waitFor();
});
