// The waiting room, and what can be done to a match besides moving.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import {
  assertAccessible,
  button,
  clickMove,
  drawing,
  drawingOf,
  joinAs,
  launchBrowser,
  matchIdOf,
  openPage,
  says,
  Server,
  textOf,
  TILES,
} from "./harness.js";

const [server, browser] = await Promise.all([new Server().start(), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

/** The poll that is open at that moment is refused. */
const LOSES_A_SEAT = { expected: /status of 403/ };
const answer = (page, verb) => button(page.getByRole("dialog"), verb).click();

test("the waiting room and the table name the rules and the clock", async (t) => {
  const page = await openPage(t, browser);
  const rules = { preset: "PRESET_HOUSE", wall: "WALL_RULE_GRAY" };
  const clock = { reserveSeconds: 300, incrementSeconds: 5 };
  const { matchId } = await server.seat(page, ["Ada"], { rules, clock });
  const terms = "House rules, gray wall · 5 min + 5 s (a late player loses)";
  await page.locator(".overlay", { hasText: terms }).waitFor();
  await server.call("JoinMatch", { matchId, name: "Grace" });
  await says(page, "Your turn");
  assert.equal(await textOf(page.locator(".terms")), terms);
});

test("the host gives open seats to a bot and to a person here", async (t) => {
  const page = await openPage(t, browser);
  await server.seat(page, ["Ada"], { players: 3 });
  await button(page, "Give seat 3 to a bot or a person here").click();
  await page.getByRole("dialog").getByRole("combobox").selectOption("bot:greedy");
  await assertAccessible(page);
  await answer(page, "Give the seat");
  await button(page, "Give seat 3 to a bot or a person here").waitFor({ state: "detached" });
  await button(page, "Give seat 2 to a bot or a person here").click();
  await page.getByRole("dialog").getByRole("combobox").selectOption("here");
  await page.getByLabel("Name in seat 2").fill("Grace");
  await answer(page, "Give the seat");

  await clickMove(page);
  await says(page, /Grace. to move/);
  await clickMove(page);
  await says(page, /Ada. to move.*Greedy. took/);
});

test("a guest leaves, and calling the match off asks first", async (t) => {
  const host = await openPage(t, browser);
  const guest = await openPage(t, browser, LOSES_A_SEAT);
  await server.seat(host, ["Ada"], { players: 3 });
  await guest.goto(await host.getByLabel("Link for seat 2").inputValue());
  await joinAs(guest, "Grace");
  await host.getByRole("heading", { name: "Grace" }).waitFor();
  await button(guest, "Leave the match").click();
  await host.getByLabel("Link for seat 2").waitFor();
  await guest.getByRole("heading", { name: "Public matches" }).waitFor();
  assert.equal(await guest.locator(".mine").isVisible(), false);

  await button(host, "Call the match off").click();
  await answer(host, "Close");
  assert.equal((await server.matchOf(host)).status, "MATCH_STATUS_WAITING");
  await button(host, "Call the match off").click();
  await answer(host, "Call the match off");
  await host.getByRole("heading", { name: "The match was called off" }).waitFor();
});

test("a second friend on one link gets the other seat, and a third is told why they watch", async (t) => {
  const page = await openPage(t, browser);
  const { matchId } = await server.create(["Ada", "Grace"], { players: 3 });
  const link = `${server.url}/#/match/${matchId}?seat=2`;
  await page.goto(link);
  await page.getByText("The seat in this link is taken, but another one is open.").waitFor();
  await joinAs(page, "Alan");
  await page.locator('[data-seat="2"] .role', { hasText: "you" }).waitFor();

  const late = await openPage(t, browser);
  await late.goto(link);
  await late.getByText("The seat in this link is taken, so you are watching.").waitFor();
});

test("a spent invitation says so, and offers no seat", async (t) => {
  const page = await openPage(t, browser);
  const { match, invitations } = await server.call("CreateMatch", { private: true });
  await server.call("JoinMatch", { matchId: match.id, name: "Ada", invitation: invitations[0] });
  await page.goto(`${server.url}/#/match/${match.id}?seat=1&invitation=${invitations[0]}`);
  await page.getByText("Somebody has already used this invitation.").waitFor();
  assert.equal(await button(page, "Join").count(), 0);
});

test("a rematch is one tap, and is offered to the other player and to a spectator", async (t) => {
  const [ada, grace, spectator] = await Promise.all([0, 1, 2].map(() => openPage(t, browser)));
  const { matchId, tokens } = await server.create(["Ada", "Grace"], {});
  await server.open(ada, { matchId, tokens: { 0: tokens[0] } });
  await server.open(grace, { matchId, tokens: { 1: tokens[1] } });
  await spectator.goto(ada.url());
  await server.call("Resign", { matchId, token: tokens[0] });

  await button(ada, "Rematch").click();
  await ada.getByText("This is a rematch.").waitFor();
  await button(grace, "Join the rematch").click();
  await spectator.getByRole("link", { name: "Watch the rematch" }).click();
  await clickMove(grace);
  await says(ada, "Your turn");
  await says(spectator, /Ada. to move/);
  assert.notEqual(matchIdOf(ada), matchId);
});

test("taking back undoes the bot's reply too, and the replay shows what stands", async (t) => {
  const page = await openPage(t, browser);
  const { matchId } = await server.seat(page, ["Ada"], { seats: [{}, { bot: "greedy" }] });
  const before = await server.matchOf(page);
  await clickMove(page);
  await says(page, /Your turn.*greedy. took/);
  await button(page, "Take back").click();
  await says(page, /Your turn.*2 moves taken back/);
  assert.deepEqual(await drawing(page), drawingOf(before.state));
  assert.equal(await button(page, "Take back").isEnabled(), false);

  await clickMove(page);
  await says(page, /Your turn.*greedy. took/);
  await page.goto(`${server.url}/#/replay/${matchId}?step=9`);
  await says(page, "Move 2 of 2");
});

test("a double click takes back one move", async (t) => {
  const page = await openPage(t, browser);
  const game = await server.seat(page, ["Ada", "Grace"], {});
  for (let count = 0; count < 3; count++) await server.move(game);
  await says(page, /Grace. to move.*Ada. took/);
  await button(page, "Take back").dblclick({ delay: 200 });
  await clickMove(page);
  await says(page, /Grace. to move.*Ada. took/);
  assert.equal((await server.matchOf(page)).movesTakenBack, 1);
});

test("no move of a friend elsewhere can be taken back, but a bot can play on for them", async (t) => {
  const host = await openPage(t, browser);
  const guest = await openPage(t, browser, LOSES_A_SEAT);
  const { matchId, creatorToken, tokens } = await server.create(["Ada", "Grace"], {});
  await server.open(host, { matchId, creatorToken, tokens: { 0: tokens[0] } });
  await server.open(guest, { matchId, tokens: { 1: tokens[1] } });
  await clickMove(host);
  await guest.locator(TILES).first().waitFor();
  assert.equal(await button(host, "Take back").count(), 0);

  await button(host, "Let a bot play on").click();
  await host.getByLabel("Seat 2", { exact: true }).selectOption("bot:greedy");
  await answer(host, "Give the seat");
  await says(host, /Your turn.*Greedy. took/);
  await guest.getByText("The host gave your seat, number 2, to a bot.").waitFor();
  await says(guest, /Ada. to move/);
  assert.equal(await button(guest, "Resign").count(), 0);
});
