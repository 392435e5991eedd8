// A tournament's report, and the viewer inside it.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import {
  assertAccessible,
  azulIn,
  button,
  launchBrowser,
  openPage,
  says,
  scratchFolder,
} from "./harness.js";

const folder = scratchFolder();
const LONG = "Team Alhambra of the University of Granada, second entry";
writeFileSync(
  join(folder, "fragile.py"),
  `import azul

class Fragile:
    def choose(self, turn):
        return turn.game.legal_moves()[0] if turn.number < 6 else azul.Move.parse("9R1")

@azul.hookimpl
def azul_bots():
    return {"fragile": Fragile}
`,
);
const entrants = [`bot = "greedy"\nname = "${LONG}"`, 'bot = "random"', 'bot = "./fragile.py"'];
const settings = "seed = 7\ngames = 12\nseconds = 120\nstartup_seconds = 120";
writeFileSync(join(folder, "cup.toml"), [settings, ...entrants].join("\n[[entrant]]\n"));

const [browser] = await Promise.all([
  launchBrowser(),
  azulIn(folder, "tournament", "cup.toml", "--out=cup"),
]);
after(() => browser.close());

const report = pathToFileURL(join(folder, "cup", "report.html")).href;
const results = readFileSync(join(folder, "cup", "results.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map(JSON.parse);

async function listed(page) {
  const cards = page.locator(".listing [data-azul-game]");
  await cards.first().waitFor();
  return cards.evaluateAll((all) => all.map((card) => Number(card.dataset.azulGame)));
}

function gamesOf(...wanted) {
  const played = ({ entrants }) => wanted.every((entrant) => entrants.includes(entrant));
  return results.filter(played).map(({ game }) => game);
}

test("a name or a cell lists its games, each can be watched, and Back stays in the report", async (t) => {
  const page = await openPage(t, browser, { offline: true });
  await page.goto(report);
  await button(page, "random").first().click();
  assert.deepEqual(await listed(page), gamesOf(1));
  await page.goBack();
  await page.locator('.cross [data-azul-entrants="0,1"]').click();
  assert.deepEqual(await listed(page), gamesOf(0, 1));
  await assertAccessible(page);

  const viewer = page.frameLocator("iframe");
  for (const game of gamesOf(0, 1)) {
    await page.locator(`.listing [data-azul-game="${game}"]`).click();
    await viewer.getByRole("slider").press("End");
    await viewer.locator(".standings").waitFor();
    const scores = await viewer.locator(".score").allTextContents();
    assert.deepEqual(scores.map(Number), results[game - 1].scores);
    await (game % 2 ? page.keyboard.press("Escape") : page.goBack());
    await page.locator("iframe").waitFor({ state: "detached" });
  }
  await button(page, "Close").click();
  await page.waitForURL(report);
});

test("a game that was opened from a list is on top after a reload, and the list lives on", async (t) => {
  const page = await openPage(t, browser, { offline: true });
  const cell = page.locator('.cross [data-azul-entrants="0,1"]');
  await page.goto(report);
  await cell.dblclick();
  await page.locator(".listing [data-azul-game]").first().click();
  const link = page.url();
  const afresh = () => page.goto("about:blank").then(() => page.goto(link));
  for (const open of [() => page.reload(), afresh]) {
    await open();
    await button(page.frameLocator("iframe"), "Step forward").click();
    await button(page, "Close the replay").click();
    await button(page, "Close").click();
    await page.waitForURL(report);
    await cell.click();
    assert.deepEqual(await listed(page), gamesOf(0, 1));
  }
});

test("a forfeit's game opens at the forfeit, keeps its moment through a reload, and can be saved", async (t) => {
  const page = await openPage(t, browser, { offline: true });
  const viewer = page.frameLocator("iframe");
  await page.goto(report);
  await page.locator("summary", { hasText: "illegal move" }).first().click();
  await page.getByRole("button", { name: /^Watch game/ }).click();
  await says(viewer, /fragile. chose an illegal move.*It tried red from factory 9 to line 1/);
  await viewer.getByRole("slider").fill("3");
  await page.waitForURL(/step=3/);
  await page.reload();
  await says(viewer, "Move 3 of");

  const download = page.waitForEvent("download");
  await button(viewer, "Save the record").click();
  assert.match(readFileSync(await (await download).path(), "utf8"), /forfeit \d illegal_move/);
});

for (const width of [320, 1366]) {
  test(`a long name is whole, and leaves its rating in view: ${width} pixels`, async (t) => {
    const page = await openPage(t, browser, { offline: true, viewport: { width, height: 700 } });
    await page.goto(report);
    const row = page.locator("tr", { hasText: LONG }).first();
    const name = row.getByRole("button");
    assert.ok(await name.evaluate((it) => it.scrollWidth <= it.clientWidth));
    const rating = await row.locator("td b").boundingBox();
    assert.ok(rating.x + rating.width <= width);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
  });
}
