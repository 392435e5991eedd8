// The viewer: served, and as one file.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import {
  assertAccessible,
  AZUL,
  button,
  drawing,
  drawingOf,
  launchBrowser,
  openPage,
  says,
  scratchFolder,
  Server,
  textOf,
  TILES,
} from "./harness.js";

const [server, browser] = await Promise.all([new Server().start(), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

const folder = scratchFolder();
const azul = (...words) => execFileSync(AZUL, words, { cwd: folder, stdio: "pipe" });
const SHORT =
  "player: </script><img src=x onerror=alert(1)>\nplayer: נועה\n\ndeal BBYR KKWW RRRB YYWK BRKW\n3RF 2K2 1B2\n";

const ZOE = "player: Zoë\nplayer: André\ndeal BBYR KKWW RRRB YYWK BRKW\n3RF 2K2 1B2\n";

/** The markup of the table at each step of a replay. */
function everyStep(page) {
  return page.locator(".scrubber").evaluate((scrubber) =>
    Array.from({ length: Number(scrubber.max) + 1 }, (_, step) => {
      scrubber.value = step;
      scrubber.dispatchEvent(new Event("input"));
      const parts = document.querySelectorAll(".words, .market, .board, .overlay");
      return [...parts].map((part) => new XMLSerializer().serializeToString(part)).join();
    }),
  );
}

async function chooseFile(page, buffer) {
  await page.goto(server.url);
  await button(page, "Replay a record").click();
  await page
    .getByLabel("Choose a file")
    .setInputFiles({ name: "game.txt", mimeType: "text/plain", buffer });
  await page.waitForFunction(() => document.querySelector("textarea").value);
}

for (const rules of ["house", "wall=mosaic1,factories=special"]) {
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

    // The file holds each state as text, which must draw as the server's own message does.
    const served = await openPage(t, browser);
    await served.goto(server.recordLink(readFileSync(join(folder, "game.txt"), "utf8")));
    assert.deepEqual(await everyStep(page), await everyStep(served));
    await page.getByRole("slider").fill("30");

    // Each step is animated and then cut short by the next.
    for (let step = 30; step < frames.length; step++)
      await page.getByRole("button", { name: "Step forward" }).dispatchEvent("click");
    await page.locator(".standings").waitFor();
    assert.deepEqual(await drawing(page), drawingOf(frames.at(-1).state));
  });
}

const ENCODED = {
  "UTF-16 as Windows saves it": Buffer.from(`\ufeff${ZOE.replaceAll("\n", "\r\n")}`, "utf16le"),
  "UTF-16 with no mark": Buffer.from(ZOE, "utf16le"),
  "Windows-1252": Buffer.from(ZOE, "latin1"),
};
for (const [encoding, file] of Object.entries(ENCODED)) {
  test(`a record's names come through: ${encoding}`, async (t) => {
    const page = await openPage(t, browser);
    await chooseFile(page, file);
    await button(page, "Replay").click();
    await page.getByRole("heading", { name: "Zoë" }).waitFor();
  });
}

test("a file of several games offers each, and the chosen one plays to its end", async (t) => {
  const page = await openPage(t, browser);
  await chooseFile(page, Buffer.from(`${ZOE}\n${SHORT}`));
  await page.getByRole("link", { name: "Game 2" }).click();
  await page.getByRole("heading", { name: "נועה" }).waitFor();
  await button(page, "Play").click();
  await says(page, "Move 3 of 3");
});

test("a bad record's line is selected in the box, and Esc discards nothing", async (t) => {
  const page = await openPage(t, browser);
  await page.goto(server.url);
  await button(page, "Replay a record").click();
  await page.getByLabel("Or paste the record").fill(SHORT.replace("2K2", "2R2"));
  await page.keyboard.press("Escape");
  await button(page, "Replay a record").click();
  await button(page, "Replay").click();
  await page.getByText("On line 5").waitFor();
  assert.equal(
    await page.$eval("textarea", (box) => box.value.slice(box.selectionStart, box.selectionEnd)),
    "3RF 2R2 1B2",
  );
});

test("a link names its record and its moment, in any browser and after a reload", async (t) => {
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await openPage(t, browser, { permissions });
  await page.goto(server.recordLink(ZOE));
  await page.getByRole("slider").fill("2");
  await button(page, "Copy a link to this moment").click();
  await page.getByText("The link is copied.").waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await page.waitForURL(link);
  await page.reload();
  await says(page, "Move 2 of 3");

  const other = await openPage(t, browser);
  await other.goto(server.recordLink(SHORT));
  await says(other, "Round 1");
  await other.goto(link);
  await says(other, /Move 2 of 3.*André/);
  await other.goto(`${server.url}/#/record`);
  await other.getByText("This link holds no record.").waitFor();
});

test("a link to a private match shows the same moment to a friend who has no seat", async (t) => {
  const page = await openPage(t, browser, { permissions: ["clipboard-read", "clipboard-write"] });
  const { match, creatorToken } = await server.call("CreateMatch", { record: ZOE, private: true });
  await server.open(page, { matchId: match.id, creatorToken, tokens: [] });
  await page.goto(`${server.url}/#/replay/${match.id}?step=2`);
  await button(page, "Copy a link to this moment").click();
  await page.getByText("anyone who has it can watch").waitFor();
  const friend = await openPage(t, browser);
  await friend.goto(await page.evaluate(() => navigator.clipboard.readText()));
  await says(friend, "Move 2 of 3");
});

test("the served viewer and the file both save their record, and the file keeps its moment", async (t) => {
  writeFileSync(join(folder, "zoe.txt"), ZOE);
  azul("replay", "zoe.txt", "--html", "zoe.html");
  const page = await openPage(t, browser);
  for (const address of [server.recordLink(ZOE), pathToFileURL(join(folder, "zoe.html")).href]) {
    await page.goto(address);
    const download = page.waitForEvent("download");
    await button(page, "Save the record").click();
    const saved = readFileSync(await (await download).path(), "utf8");
    assert.match(saved, /player: Zoë\nplayer: André\n.*deal BBYR .*3RF 2K2 1B2/s);
  }
  await page.getByRole("slider").fill("2");
  await page.waitForURL(/step=2/);
  await page.reload();
  await says(page, "Move 2 of 3");
});

test("a live table plays on from a replay's position", async (t) => {
  const page = await openPage(t, browser);
  await page.goto(`${server.recordLink(ZOE)}&step=2`);
  await button(page, "Play on from here").click();
  await page.getByText("Round 1, with seat 1 to move.").waitFor();
  await button(page, "Start the match").click();
  await page.locator(TILES).first().waitFor();
  const { frames } = await server.call("Replay", { record: ZOE });
  assert.deepEqual((await server.matchOf(page)).state, frames[2].state);
});

test("moves after a forfeit are the referee's, and a game that both forfeit was not called off", async (t) => {
  const page = await openPage(t, browser);
  const three = "player: A\nplayer: B\nplayer: C\ndeal BBYR KKWW RRRB YYWK BRKW BBBB YYYY\n";
  await page.goto(`${server.recordLink(`${three}forfeit 1 crashed\n3R3 2K2\n`)}&step=2`);
  await says(page, /A. took 3 red.*played by the referee/);
  await page.getByRole("slider").fill("3");
  assert.doesNotMatch(await textOf(page.locator(".words")), /referee/);

  await page.goto(server.recordLink(`${ZOE}forfeit 1 timeout\nforfeit 2 crashed\n`));
  await page.getByRole("heading", { name: "Zoë" }).waitFor();
  await page.getByRole("slider").press("End");
  await page.getByRole("heading", { name: "Nobody wins" }).waitFor();
});

test("a warning is a step of its own, and the referee's move follows it", async (t) => {
  const page = await openPage(t, browser);
  await page.goto(`${server.recordLink(`${ZOE}warning 2 timeout\n4Y3\n`)}&step=4`);
  await says(page, /A warning: .André. ran out of time/);
  await button(page, "Step forward").click();
  await says(page, /Move 4 of 4.*played by the referee/);
});

test("the replay of a live match gives each move's time", async (t) => {
  const page = await openPage(t, browser);
  const game = await server.create(["Ada", "Grace"], { clock: { moveSeconds: 600 } });
  await server.move(game);
  await page.goto(`${server.url}/#/replay/${game.matchId}?step=1`);
  await says(page, /Ada. took .* · [\d.]+ m?s$/);
});

test("a name that looks like markup stays text in the file", async (t) => {
  writeFileSync(join(folder, "names.txt"), SHORT);
  azul("replay", "names.txt", "--html", "names.html");
  const page = await openPage(t, browser, { offline: true });
  await page.goto(pathToFileURL(join(folder, "names.html")).href);
  await page.getByRole("heading", { name: "</script><img src=x onerror=alert(1)>" }).waitFor();
  assert.equal(await page.locator("img").count(), 0);
});
