// Everything can be seen and tapped on small screens, with four seats and long names.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launchBrowser, openPage, seatKind, Server, TILES } from "./harness.js";

const [server, browser] = await Promise.all([new Server().start(), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

const NAMES = [
  "Wolfeschlegelsteinhausenbergerdorff-Featherstonehaugh",
  "אלכסנדרה בן־אברהם רוזנצווייג מקריית שמונה",
  "María del Carmen Fernández de Córdoba",
  "champion:level=3",
];

async function assertNoSidewaysScroll(page) {
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.equal(width, page.viewportSize().width);
}

for (const locale of ["en-US", "he-IL"]) {
  test(`no page is wider than a phone of 320 pixels: ${locale}`, async (t) => {
    const page = await openPage(t, browser, { locale, viewport: { width: 320, height: 568 } });
    const settings = { players: 4, clock: { reserveSeconds: 900 } };
    const game = await server.seat(page, NAMES.slice(0, 3), settings);
    const { matchId, tokens } = game;
    const shows = async (part) => {
      await page.locator(part).first().waitFor();
      await assertNoSidewaysScroll(page);
    };
    await shows(".open-seat");
    await server.call("JoinMatch", { matchId, name: NAMES[3] });
    await shows(TILES);
    await server.move(game);
    for (const token of tokens) await server.call("Resign", { matchId, token });
    await shows(".standings");
    await page.goto(`${server.url}/#/replay/${matchId}?step=1`);
    await shows(".dock");
    await page.goto(server.url);
    await shows(".mine li");
  });
}

test("a Hebrew page cuts a long Latin name at its end", async (t) => {
  const page = await openPage(t, browser, {
    locale: "he-IL",
    viewport: { width: 320, height: 568 },
  });
  await server.seat(page, [NAMES[2], NAMES[0]], { firstPlayer: 1 });
  await page.locator(".headline", { hasText: "Wolfeschlegel" }).waitFor();
  for (const address of [page.url(), server.url]) {
    await page.goto(address);
    await page.locator(".name").first().waitFor();
    const cutAtStart = await page.$$eval(".name, .words p", (parts) =>
      parts
        .filter(
          (part) =>
            part.scrollWidth > part.clientWidth &&
            /[a-z]/.test(part.textContent) &&
            part.matches(":dir(rtl)"),
        )
        .map((part) => part.textContent),
    );
    assert.deepEqual(cutAtStart, []);
  }
});

test("a bot's level has a slider that a finger can use at 320 pixels", async (t) => {
  const page = await openPage(t, browser, { viewport: { width: 320, height: 568 } });
  await page.goto(server.url);
  await seatKind(page, 2).selectOption("bot:champion");
  assert.ok((await page.getByRole("slider").boundingBox()).width >= 150);
});

test("a line is high enough to tap with four seats on a phone's side", async (t) => {
  const page = await openPage(t, browser, { viewport: { width: 844, height: 390 } });
  await server.seat(page, NAMES, { players: 4 });
  await page.locator(TILES).first().waitFor();
  assert.ok((await page.locator('[data-place="0"] .line').first().boundingBox()).height >= 24);
});

for (const players of [2, 4]) {
  test(`the replay's dock covers neither the factories nor the board that moved: ${players} seats`, async (t) => {
    const game = await server.create(NAMES.slice(0, players), { players, seed: 7 });
    for (let count = 0; count < 2; count++) await server.move(game);
    const page = await openPage(t, browser);
    for (const [width, height] of [
      [390, 720],
      [1366, 640],
    ]) {
      await page.setViewportSize({ width, height });
      await page.goto("about:blank");
      await page.goto(`${server.url}/#/replay/${game.matchId}?step=2`);
      const dock = await page.locator(".dock").boundingBox();
      for (const part of [".market", ".board.active"]) {
        const box = await page.locator(part).boundingBox();
        assert.ok(box.y + box.height <= dock.y, `${part} at ${width} × ${height}`);
      }
    }
  });
}
