// Offers, rematches and who is connected, between two browsers.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import {
  assertAccessible,
  button,
  clickMove,
  joinAs,
  launchBrowser,
  matchIdOf,
  openPage,
  PHONE,
  PLACES,
  says,
  Server,
  TILES,
} from "./harness.js";

const [server, browser] = await Promise.all([new Server("--test-mode").start(), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

const TOKENS = ["ada-ada-ada-ada-ada", "grace-grace-grace-grace"];

/** Ada at a desk and Grace on a phone, in one match. */
async function twoPlayers(t, settings = {}) {
  const seats = ["Ada", "Grace"].map((name, seat) => ({ name, token: TOKENS[seat] }));
  const { matchId } = await server.create([], { seats, ...settings });
  const expected = /status of 40[34]/;
  const pages = await Promise.all(
    [{}, PHONE].map((look) => openPage(t, browser, { expected, ...look })),
  );
  for (const [seat, page] of pages.entries())
    await server.open(page, { matchId, tokens: { [seat]: TOKENS[seat] } });
  return [...pages, matchId];
}

async function offer(page, what) {
  await button(page, "Offer").click();
  await button(page, what).click();
}

const shows = (page, text) => page.getByText(text).first().waitFor();

test("an offer is declined, withdrawn, left to lapse and accepted", async (t) => {
  const [ada, grace] = await twoPlayers(t);
  await ada.locator(TILES).first().click();
  await offer(grace, "Offer a draw");
  await shows(ada, /Grace. proposes a draw/);
  await assertAccessible(ada);
  await button(ada, "Decline").click();
  await shows(grace, /Ada. declined a draw/);

  await offer(grace, "Offer to call the match off");
  await button(ada, "Accept").waitFor();
  await button(grace, "Withdraw").click();
  await button(ada, "Accept").waitFor({ state: "detached" });

  await offer(grace, "Offer a draw");
  await button(ada, "Accept").waitFor();
  // Ada's tiles have stayed in her hand through all that.
  await ada.locator(PLACES).first().click();
  await shows(grace, "The offer of a draw has lapsed.");

  await offer(ada, "Ask to take my last move back");
  await button(grace, "Accept").click();
  await says(ada, /Your turn.*1 move taken back/);
  await offer(ada, "Offer a draw");
  await button(grace, "Accept").click();
  for (const page of [ada, grace]) await page.getByRole("heading", { name: "A draw" }).waitFor();
});

test("the creator's policy decides on offers, hints and a rematch", async (t) => {
  const [strict, , matchId] = await twoPlayers(t, { policy: { offers: false, rematch: false } });
  await button(strict, "Resign").waitFor();
  for (const name of ["Offer", "Hint"]) assert.equal(await button(strict, name).count(), 0);
  await server.call("Resign", { matchId, token: TOKENS[0] });
  await strict.locator(".rematch").waitFor({ state: "attached" });
  assert.equal(await button(strict, "Rematch").count(), 0);

  const [helped] = await twoPlayers(t, { policy: { hints: true } });
  await button(helped, "Hint").click();
  await says(helped, "Hint:");
});

test("a board shows whether its player is connected", async (t) => {
  const [ada, grace] = await twoPlayers(t);
  const presence = (name) => ada.getByRole("img", { name, exact: true }).waitFor();
  await presence("connected");
  await grace.goto("about:blank");
  await presence("not connected");
});

test("a rematch is withdrawn, declined and asked for again, and My matches shows the request", async (t) => {
  const [ada, grace, matchId] = await twoPlayers(t, { private: true });
  await server.call("Resign", { matchId, token: TOKENS[0] });

  await button(grace, "Rematch").click();
  await button(ada, "Join the rematch").waitFor();
  await button(grace, "Withdraw").click();
  await button(ada, "Rematch").waitFor();
  await grace.goBack();
  await shows(grace, "The rematch is off");

  await button(grace, "Rematch").click();
  await button(ada, "Decline").click();
  await shows(grace, "The rematch was declined.");

  await ada.goto(server.url);
  await button(grace, "Rematch").click();
  await ada.getByRole("link", { name: "Rematch?" }).click();
  await button(ada, "Join the rematch").click();
  await clickMove(grace);
  await says(ada, "Your turn");
  assert.notEqual(matchIdOf(ada), matchId);
});

test("a guest who left a private match can come back", async (t) => {
  const page = await openPage(t, browser, { expected: /status of 403/ });
  const { match, invitations } = await server.call("CreateMatch", { private: true });
  await page.goto(`${server.url}/#/match/${match.id}?seat=2&invitation=${invitations[1]}`);
  await joinAs(page, "Grace");
  await button(page, "Leave the match").click();
  await page.getByRole("heading", { name: "Public matches" }).waitFor();
  await page.goBack();
  await joinAs(page, "Grace");
  await page.locator('[data-seat="1"] .role', { hasText: "you" }).waitFor();
});

test("a match that its creator ends says why", async (t) => {
  const page = await openPage(t, browser);
  const { matchId, creatorToken } = await server.seat(page, ["Ada", "Grace"], {});
  await server.call("EndMatch", { matchId, creatorToken, winners: [1], reason: "The hall closed" });
  await page.locator(".overlay", { hasText: /Grace. wins.*The hall closed/ }).waitFor();
  assert.equal(await page.getByText("wins the tie").count(), 0);
});
