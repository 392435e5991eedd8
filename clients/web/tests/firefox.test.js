// The table and the viewer in an ordinary Firefox. Playwright needs a build of Firefox of its own,
// so Puppeteer drives this one.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import puppeteer from "puppeteer-core";

import {
  azulIn,
  drawing,
  drawingOf,
  PLACES,
  programPath,
  scratchFolder,
  Server,
  TILES,
} from "./harness.js";

const [server, browser] = await Promise.all([
  new Server().start(),
  puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? programPath("firefox-esr", "firefox"),
    defaultViewport: { width: 1280, height: 800 },
    extraPrefsFirefox: { "intl.accept_languages": "en", "ui.prefersReducedMotion": 1 },
    timeout: 120_000,
  }),
]);
after(() => Promise.all([browser.close(), server.stop()]));

/** A page that fails its test if a script throws. */
async function openPage(test, address) {
  const page = await browser.newPage();
  const errors = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => errors.push(error.message));
  test.after(() => assert.deepEqual(errors, []));
  await page.goto(address);
  return page;
}

async function click(page, selector) {
  await (await page.waitForSelector(selector)).click();
}

function says(page, text) {
  const shown = (text) => document.querySelector(".words")?.textContent.includes(text);
  return page.waitForFunction(shown, {}, text);
}

test("Firefox starts a short game, and plays it to its result", async (t) => {
  const empty = "0:-/-/-/-/-:...../...../...../...../.....:-";
  const position = `azul1 official,max_rounds=1 1 draft 1 1 BBYR/KKWW/RRRB/YYWK/BRKW * ? 0,0,0,0,0 ${empty} ${empty}`;
  const page = await openPage(t, `${server.url}/#/?${new URLSearchParams({ position })}`);
  await click(page, ".new-match .primary");
  while ((await page.waitForSelector(`${TILES}, .standings`), !(await page.$(".standings")))) {
    await click(page, TILES);
    await click(page, PLACES);
  }
  const matchId = await page.evaluate(() => location.hash.split("/").at(-1));
  const { match } = await server.call("GetMatch", { matchId });
  assert.equal(match.result.ending, "ENDING_ROUND_LIMIT");
  assert.deepEqual(await drawing(page), drawingOf(match.state));
});

test("Firefox replays an analyzed game from one file", async (t) => {
  const folder = scratchFolder();
  await azulIn(folder, "match", "random", "greedy", "--seed=7", "--record=game.txt");
  await azulIn(folder, "analyze", "game.txt", "--nodes=1000", "--html=game.html");
  const record = readFileSync(join(folder, "game.txt"), "utf8");
  const { frames } = await server.call("Replay", { record });
  const page = await openPage(t, pathToFileURL(join(folder, "game.html")).href);
  await click(page, '[aria-label="Step forward"]');
  await says(page, "Move 1 of");
  await click(page, '[data-focus="Next mistake"]');
  await says(page, "Better at move");
  await page.keyboard.press("End");
  await page.waitForSelector(".standings");
  assert.deepEqual(await drawing(page), drawingOf(frames.at(-1).state));
});
