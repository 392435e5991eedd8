// An entrant's and an organizer's jobs, on the pages of a real league.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";

import {
  assertAccessible,
  AZUL,
  azulIn,
  launchBrowser,
  openPage,
  PHONE,
  scratchFolder,
} from "./harness.js";

// The clock is so long that a busy machine causes no forfeit, and the ladder rests after a set each.
const SETTINGS = `
name = "Spring <i>Cup</i>"
public = false
sign_up_code = "open sesame"
seconds = 60
startup_seconds = 60
margin = 1000
bosses = []`;
const NAME = "<b>Ada</b> / co";
const REFUSALS = { expected: /status of 4\d\d/ };

/** `fails` is a Python condition under which the bot raises. */
function botFile(fails = "False") {
  const source = `
import sys, azul
class Bot:
    def choose(self, turn):
        print("<u>thinking</u>", file=sys.stderr)
        assert not (${fails}), "out of ideas"
        return azul.Answer(turn.game.legal_moves()[0], note="my opening")
@azul.hookimpl
def azul_bots():
    return {"bot": Bot}
#${"-".repeat(600_000)}`; // so that it is sent in two parts
  return { name: "mine.py", mimeType: "text/plain", buffer: Buffer.from(source) };
}

// It passes the check, whose rivals are all named Opponent, and crashes in every real game.
const CRASHING_BOT = `
require("readline").createInterface({input: process.stdin}).on("line", (line) => {
  const {start, turn} = JSON.parse(line);
  if (start && !start.players.join().includes("Opponent")) throw new Error("stage fright");
  if (start) console.log('{"ready":{}}');
  if (turn) console.log(JSON.stringify({answer: {turn: turn.number, move: turn.legalMoves[0]}}));
});`;

const folder = scratchFolder();
let browser, server, url, grpc, organizerToken;

before(async () => {
  organizerToken = JSON.parse(await azulIn(folder, "league", "init", ".", "--json")).token;
  writeFileSync(join(folder, "league.toml"), SETTINGS);
  const flags = ["--port=0", "--http-port=0", "--json", "--exit-with-parent", "--log-level=error"];
  server = spawn(AZUL, ["league", "serve", folder, ...flags], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const [ready] = await once(createInterface(server.stdout), "line");
  url = `http://${JSON.parse(ready).http}`;
  grpc = JSON.parse(ready).grpc;
  browser = await launchBrowser();
});

after(async () => {
  await browser.close();
  if (server.kill()) await once(server, "exit");
});

/** A page that fails its test if it calls any other service than the league's. */
async function open(t, path, options) {
  const page = await openPage(t, browser, { ...REFUSALS, ...options });
  page.setDefaultTimeout(180_000);
  const services = new Set();
  page.on("request", (request) => services.add(request.url().match(/azul\.v1\.(\w+)/)?.[1]));
  t.after(() => assert.deepEqual([...services].filter(Boolean), ["LeagueService"]));
  await page.goto(`${url}/${path}`);
  return page;
}

const press = (place, name) => place.getByRole("button", { name, exact: true }).click();
const sees = (place, text) => place.getByText(text).first().waitFor();
const part = (page, name) => page.getByRole("region", { name, exact: true });

async function saved(page, click) {
  const [download] = await Promise.all([page.waitForEvent("download"), click()]);
  return readFileSync(await download.path());
}

test("an entrant signs up, hands in versions, reads a game and goes back", async (t) => {
  const page = await open(t, "");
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
  await page.goBack();

  const bot = scratchFolder();
  writeFileSync(join(bot, "bot.toml"), 'bot = "cmd:node bot.js"');
  writeFileSync(join(bot, "bot.js"), CRASHING_BOT);
  const token = await page.evaluate(() => JSON.parse(localStorage["azul.1.key"]));
  await azulIn(bot, "submit", ".", "--server", grpc, "--token", `${url}/#/join/${token}`);
  await sees(part(page, "Versions"), /(than|beats) version 1/);
  await page.getByLabel("Result").selectOption("Forfeit");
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

test("an organizer invites, revokes, disqualifies, and plays the final and the grades", async (t) => {
  const page = await open(t, `#/join/${organizerToken}`, { permissions: ["clipboard-read"] });
  const roster = Buffer.from("Name;Team\nFirst;Cobalt\nSecond;Cobalt\nנועה;\n");
  await page.locator(".drop input").setInputFiles({ name: "a.csv", mimeType: "", buffer: roster });
  await sees(page, "(3 in all)");
  assert.ok(!page.url().includes(organizerToken));
  const entry = (name) => page.getByRole("listitem", { name, exact: true });
  await press(entry("נועה"), "Copy link");
  const link = new URL(await page.evaluate(() => navigator.clipboard.readText())).hash;

  const phone = await open(t, link, { ...PHONE, locale: "he" });
  await phone.locator(".hand-in input").setInputFiles(botFile());
  await sees(phone, "גרסה 1 התקבלה");
  await phone.locator(".items.games a").first().waitFor();
  await assertAccessible(phone);
  assert.equal(await phone.evaluate(() => document.documentElement.scrollWidth), 390);

  await press(entry("נועה"), "Revoke");
  await press(page.getByRole("dialog"), "Revoke");
  await sees(entry("נועה"), "Revoked");
  await phone.reload();
  await sees(phone, "הקישור הזה לא פועל");

  await press(entry("Cobalt"), "Disqualify");
  await press(page.getByRole("dialog"), "Disqualify");
  await sees(entry("Cobalt"), "Disqualified");
  await press(page, "Pause the games");
  await sees(page, "The games are paused");
  await press(page, "Resume the games");
  const twin = part(page, "Worth a look").getByRole("listitem").first();
  assert.equal((await saved(page, () => press(twin, "Source"))).toString("latin1", 0, 2), "PK");
  await assertAccessible(page);

  await press(page, "Close submissions");
  await press(page, "Start the final");
  await page.getByLabel("Games in all").fill("2");
  await press(page.getByRole("dialog"), "Start the final");
  await sees(page, "came first");
  await press(page, "Play for grades");
  await page.getByLabel("Games against each boss").fill("2");
  await press(page.getByRole("dialog"), "Play for grades");
  const grades = (await saved(page, () => press(page, "Save the grades"))).toString();
  assert.match(grades, /^\ufeffname,id,email,entrant,version,remark,greedy games/);
  assert.match(grades, /^First,,,Cobalt,,disqualified,0,/m);
  assert.match(grades, /^נועה,,,נועה,1,,2,/m);
  await page.getByRole("link", { name: "See the standings" }).click();
  await sees(part(page, "The final"), NAME);
});
