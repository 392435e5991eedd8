// An entrant's jobs, on the pages of a real league.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertAccessible, azulIn, PHONE, scratchFolder } from "./harness.js";
import { botFile, part, press, sees, servedLeague } from "./league-harness.js";

const NAME = "<b>Ada</b> / co";

// It passes the check, whose rivals are all named Opponent, and crashes in every real game.
const CRASHING_BOT = `
require("readline").createInterface({input: process.stdin}).on("line", (line) => {
  const {start, turn} = JSON.parse(line);
  if (start && !start.players.join().includes("Opponent")) throw new Error("stage fright");
  if (start) console.log('{"ready":{}}');
  if (turn) console.log(JSON.stringify({answer: {turn: turn.number, move: turn.legalMoves[0]}}));
});`;

const league = servedLeague(() => 'sign_up_code = "open sesame"');

test("an entrant signs up, hands in versions, reads a game and goes back", async (t) => {
  const page = await league.open(t, "");
  await sees(page, "This league is for its entrants only.");
  await page.getByLabel("Name").fill(NAME);
  await page.getByLabel("The league's code").fill("open barley");
  await press(page, "Sign up");
  await sees(page, "This is not the league's code.");
  await page.getByLabel("The league's code").fill("open sesame");
  await press(page, "Sign up");
  await page.getByRole("heading", { name: NAME }).waitFor();

  const file = page.locator(".hand-in input");
  await file.setInputFiles({ name: "bot.zip", mimeType: "", buffer: Buffer.from("text") });
  await sees(page, "this is not a zip archive");
  await file.setInputFiles(botFile());
  await sees(page, "Version 1 is accepted");
  await page.locator(".history polyline").waitFor({ state: "attached" });
  await file.setInputFiles(botFile("True"));
  await sees(page, "Version 2 is refused");
  await sees(page.locator(".failure"), "AssertionError: out of ideas");
  await sees(page, "Version 1 plays");
  await assertAccessible(page);

  await page.locator(".items.games a").first().click();
  const thought = page.locator(".thought", { hasText: "my opening" });
  while (!(await thought.count())) await press(page, "Step forward");
  await sees(thought, "<u>thinking</u>");
  await sees(part(page, "About this game"), "1 min a move");
  await page.goBack();

  await file.setInputFiles(botFile());
  await sees(page, "These are the files of version 1");

  const bot = scratchFolder();
  writeFileSync(join(bot, "bot.toml"), 'bot = "cmd:node bot.js"');
  writeFileSync(join(bot, "bot.js"), CRASHING_BOT);
  const token = await page.evaluate(() => JSON.parse(localStorage["azul.1.key"]));
  await azulIn(bot, "submit", ".", "--league", `${league.url}/#/join/${token}`);
  await sees(part(page, "Versions"), /(than|beat) version 1/);
  assert.equal(await page.locator(".hand-in .verdict.good").count(), 0);
  await page.getByLabel("Result").selectOption("Lost");
  await page.locator(".items.games a", { hasText: "Forfeit" }).first().click();
  await sees(page.locator(".failure"), "azul check . --position");
  await page.goBack();

  await press(page, "Play this one");
  await sees(page, "Version 1 plays");
  await press(page, "Play unrated games");
  await page.getByRole("dialog").getByLabel("Games").fill("1");
  await press(page, "Play");
  await page.getByLabel("Result").selectOption("Any result");
  await sees(page.locator(".items.games"), "unrated");

  await page.getByRole("link", { name: "Leaderboard" }).click();
  await sees(page.locator(".ladder .own"), NAME);
  await assertAccessible(page);
  await press(page, "Sign out");
  await sees(page, "This league is for its entrants only.");
});

test("each tab acts for the link that was opened in it, until one of them signs out", async (t) => {
  const [noa, max] = await league.invite("Noa", "Max");
  const first = await league.open(t, `#/join/${noa}`);
  await first.getByRole("heading", { name: "Noa" }).waitFor();
  const second = await first.context().newPage();
  await second.goto(`${league.url}/#/join/${max}`);
  await second.getByRole("heading", { name: "Max" }).waitFor();

  await first.reload();
  await first.locator(".hand-in input").setInputFiles(botFile());
  await sees(first, "Version 1 is accepted");
  assert.deepEqual((await league.call("GetEntrant", { entrant: "Max" })).versions, []);

  await press(second, "Sign out");
  await first.reload();
  await sees(first, "This league is for its entrants only.");
});

test("an upload goes on when its page is left, and the page follows a closing", async (t) => {
  const [token] = await league.invite("נועה");
  const page = await league.open(t, `#/join/${token}`, { ...PHONE, locale: "he" });
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route("**/Submit", (route) => held.then(() => route.continue()));
  await page.locator(".hand-in input").setInputFiles(botFile());
  await sees(page, "בשליחה");
  await page.getByRole("link", { name: "טבלת הדירוג" }).click();
  await page.locator(".ladder").waitFor();
  release();
  await sees(page, "גרסה 1 הוגשה");
  await page.locator(".ladder .chip", { hasText: "בוס" }).waitFor();

  await page.getByRole("link", { name: "הבוט שלי" }).click();
  await page.locator(".items.games a").first().waitFor();
  await assertAccessible(page);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await league.call("UpdateLeague", { closed: true });
  await sees(page.locator(".hand-in"), "ההגשות סגורות");
  await league.call("UpdateLeague", { closed: false });
  await page.locator(".drop").waitFor();
  await league.call("Disqualify", { entrant: "נועה" });
  await sees(part(page, "גרסאות"), "התקבלה");
  assert.equal(await page.getByText("משחקת").count(), 0);
});

test("signing in from a game's link leads to it, and its analysis is charged once", async (t) => {
  const { members } = await league.call("Invite", { roster: btoa("Name\nNoa") });
  const { games } = await league.until("ListGames", { entrant: "Noa" }, (it) => it.games.length);
  const page = await league.open(t, `#/game/${games[0].matchId}?analysis=on`);
  await page.getByLabel("Your personal link").fill(members[0].token);
  await press(page, "Sign in");
  await part(page, "About this game").waitFor();
  const analyzed = async () => {
    await sees(page, "Mistakes");
    await page
      .getByText(/Analyzing/)
      .first()
      .waitFor({ state: "detached" });
    return (await league.call("GetEntrant", { entrant: "Noa" })).desk.analyzedMovesLeft;
  };
  const left = await analyzed();
  assert.ok(left < (await league.call("GetLeague", {})).analyzedMovesADay);
  await page.reload();
  assert.equal(await analyzed(), left);
});

test("a newcomer gets the wheels, and the commands for their system", async (t) => {
  const wheel = "azul_arena-0.3.0-cp311-cp311-win_amd64.whl";
  league.write(`wheels/${wheel}`, "the wheel");
  const page = await league.open(t, "#/start");
  await sees(page, `--find-links ${league.url}/wheels/ --no-index --no-deps azul-arena`);
  await page.getByLabel("Windows").check();
  await sees(page, ".venv\\Scripts\\activate");
  const address = await page.getByRole("link", { name: wheel }).evaluate((link) => link.href);
  assert.equal(await (await fetch(address)).text(), "the wheel");
  await assertAccessible(page);

  const home = scratchFolder();
  const lines = (await page.locator(".steps").innerText()).split("\n");
  const commands = lines.filter((line) => /^azul (new-bot|match)/.test(line));
  assert.equal(commands.length, 2);
  for (const command of commands) await azulIn(home, ...command.split(" ").slice(1));
});
