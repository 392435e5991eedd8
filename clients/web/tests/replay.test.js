// The viewer: served, as one file, and inside a tournament's report.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import {
  assertAccessible,
  AZUL,
  drawing,
  drawingOf,
  launchBrowser,
  openPage,
  scratchFolder,
  Server,
  TILES,
} from "./harness.js";

const [server, browser] = await Promise.all([new Server().start(), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

const folder = scratchFolder();
const azul = (...words) => execFileSync(AZUL, words, { cwd: folder, stdio: "pipe" });
const SHORT =
  "player: </script><img src=x onerror=alert(1)>\nplayer: נועה\n\ndeal BBYR KKWW RRRB YYWK BRKW\n3RF 2K2 1B2\n";

async function openRecord(page, file) {
  await page.goto(server.url);
  await page.getByRole("button", { name: "Replay a record" }).click();
  await page
    .getByLabel("Choose a file")
    .setInputFiles({ name: "game.txt", mimeType: "text/plain", buffer: file });
  await page.waitForFunction(() => document.querySelector("textarea").value);
  await page.getByRole("button", { name: "Replay", exact: true }).click();
}

for (const rules of ["house", "wall=gray"]) {
  test(`a file with no server shows every state, and its animations end in it: ${rules}`, async (t) => {
    azul(
      "match",
      "greedy",
      "random",
      "random",
      "--seed=7",
      `--rules=${rules}`,
      "--record=game.txt",
    );
    azul("replay", "game.txt", "--html", "game.html");
    const { frames } = await server.call("Replay", {
      record: readFileSync(join(folder, "game.txt"), "utf8"),
    });
    const page = await openPage(t, browser, { offline: true, reducedMotion: "no-preference" });
    await page.goto(pathToFileURL(join(folder, "game.html")).href);
    await page.getByRole("slider").fill("30");
    assert.deepEqual(await drawing(page), drawingOf(frames[30].state));
    await assertAccessible(page);

    // Each step is animated and then cut short by the next.
    for (let step = 30; step < frames.length; step++)
      await page.getByRole("button", { name: "Step forward" }).dispatchEvent("click");
    await page.locator(".standings").waitFor();
    assert.deepEqual(await drawing(page), drawingOf(frames.at(-1).state));
  });
}

test("a record saved by Windows is replayed, and plays to its end", async (t) => {
  const page = await openPage(t, browser);
  await openRecord(page, Buffer.from(`\ufeff${SHORT.replaceAll("\n", "\r\n")}`, "utf16le"));
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await page.locator(".words", { hasText: "Move 3 of 3" }).waitFor();
});

test("analysis on request marks a blunder, says its cost, and outlasts a change of language", async (t) => {
  // The game ends after this move, so the values are exact. Line 1 scores 5 and a bonus of 2.
  const wall = ".YRKW/...../...../...../.....";
  const position = `azul1 official 5 draft 1 2 -/-/-/-/- B ? 0,0,0,0,0 30:-/-/-/-/-:${wall}:- 0:B/-/-/-/-:${wall}:*`;
  const page = await openPage(t, browser);
  await server.seat(page, ["Ada", "Grace"], { position });
  await page.locator(TILES).click();
  await page.keyboard.press("KeyF");
  await page.getByRole("link", { name: "Replay" }).click();
  await page.getByRole("slider").fill("1");
  await page.getByRole("button", { name: "Analyze the game" }).click();

  assert.match(await page.locator(".analysis .played").textContent(), /the center → the floor/);
  assert.equal(await page.locator(".analysis p").textContent(), "8.0 points behind the best");
  assert.equal(await page.locator('.mistake[data-seat="0"]').count(), 1);
  await assertAccessible(page);
  await page.getByRole("button", { name: "עברית" }).click();
  await page.locator(".words", { hasText: "מהלך 1 מתוך 1" }).waitFor();
  await page.locator(".analysis .played", { hasText: "מרכז השולחן ← שורת המינוס" }).waitFor();
});

test("a bad record is refused with its line, and stays to be corrected", async (t) => {
  const page = await openPage(t, browser, { expected: /status of 400/ });
  await openRecord(page, Buffer.from(SHORT.replace("2K2", "2R2")));
  await page
    .getByRole("alert")
    .getByText(/line 5/)
    .waitFor();
  assert.match(await page.locator("textarea").inputValue(), /2R2/);
});

test("a name that looks like markup stays text in the file", async (t) => {
  writeFileSync(join(folder, "names.txt"), SHORT);
  azul("replay", "names.txt", "--html", "names.html");
  const page = await openPage(t, browser, { offline: true });
  await page.goto(pathToFileURL(join(folder, "names.html")).href);
  await page.getByRole("heading", { name: "</script><img src=x onerror=alert(1)>" }).waitFor();
  assert.equal(await page.locator("img").count(), 0);
});

test("a tournament's report opens its games in the viewer", async (t) => {
  azul("tournament", "greedy", "random", "--games=4", "--seed=7", "--out=cup");
  const page = await openPage(t, browser, { offline: true });
  await page.goto(pathToFileURL(join(folder, "cup", "report.html")).href);
  await page.locator("[data-azul-game]").last().click();
  const viewer = page.frameLocator("iframe");
  await viewer.getByRole("slider").press("End");
  await viewer.getByRole("heading", { name: /greedy. wins/ }).waitFor();
  await page.keyboard.press("Escape");
  await page.locator("iframe").waitFor({ state: "detached" });
});
