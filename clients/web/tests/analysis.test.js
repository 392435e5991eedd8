// Analysis in the viewer, and what the bots thought.

import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import {
  assertAccessible,
  azulIn,
  button,
  drawing,
  drawingOf,
  launchBrowser,
  openPage,
  PHONE,
  says,
  scratchFolder,
  Server,
  textOf,
  TILES,
} from "./harness.js";

const [server, browser] = await Promise.all([new Server().start(), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

const folder = scratchFolder();
const azul = (...words) => azulIn(folder, ...words);

/** Makes a page ask for a smaller search than it would, so that many games take little time. */
function searchOnly(page, nodes) {
  return page.addInitScript((nodes) => {
    const send = window.fetch;
    window.fetch = (url, { body, ...options }) =>
      send(url, {
        ...options,
        body: /ReviewMove/.test(url) ? JSON.stringify({ ...JSON.parse(body), nodes }) : body,
      });
  }, nodes);
}

async function analyze(page, record) {
  await page.goto(server.recordLink(record));
  await button(page, "Analyze the game").click();
  await page.getByText("Analyzing:").first().waitFor({ state: "detached", timeout: 600_000 });
}

async function generatedRecord(seed) {
  const bots = ["greedy", "random", "greedy", "greedy"].slice(0, [2, 2, 2, 2, 2, 3, 4][seed % 7]);
  const rules = [{}, {}, {}, { preset: "PRESET_HOUSE" }, { wall: "WALL_RULE_GRAY" }][seed % 5];
  // Most games are cut short. That saves time, and brings many positions whose result is sure.
  if (seed % 11) rules.maxRounds = 1 + (seed % 2);
  const seats = bots.map((bot, seat) => ({ bot, name: `${bot} ${seed}.${seat}` }));
  const { matchId } = await server.create([], { seats, rules, seed });
  for (let after = 0, over = false; !over;) {
    const reply = await server.call("PollEvents", { matchId, after });
    [after, over] = [after + reply.frames.length, reply.over];
  }
  return (await server.call("GetRecord", { matchId })).record;
}

/** Steps through a replay, and gives what the dock says of each move. */
function shownVerdicts(page) {
  return page.locator(".scrubber").evaluate((scrubber) => {
    const verdicts = [];
    for (let step = 0; step <= scrubber.max; step++) {
      scrubber.value = step;
      scrubber.dispatchEvent(new Event("input"));
      if (scrubber.ariaValueText.startsWith("Move"))
        verdicts.push(document.querySelector(".analysis p").textContent);
    }
    return verdicts;
  });
}

const SENTENCES = {
  null: /^The search did not reach this move$/,
  best: /^The best move$/,
  good: /^As good as the best$/,
  inaccurate: /^(\d+\.\d) points behind the best$/,
  mistake: /^A mistake: (\d+\.\d) points behind the best$/,
  decisive: /^Gives up a sure win, or makes a loss sure$/,
};

test("over 100 generated games, the verdict on every move is that of azul analyze", async (t) => {
  const NODES = 300;
  const records = [];
  for (let seed = 1; seed <= 100; seed++) records.push(await generatedRecord(seed));
  writeFileSync(join(folder, "games.txt"), records.join("\n"));
  const printed = await azul("analyze", "games.txt", `--nodes=${NODES}`, "--json");
  const games = printed.trim().split("\n").map(JSON.parse);
  const page = await openPage(t, browser);
  await searchOnly(page, NODES);
  // With nothing to lay out or paint, the thousands of redraws cost a fraction.
  await page.goto(server.url);
  await page.evaluate(() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(".table, .timeline, .study { display: none }");
    document.adoptedStyleSheets = [sheet];
  });

  const met = new Set();
  for (const [index, { moves }] of games.entries()) {
    await analyze(page, records[index]);
    const shown = await shownVerdicts(page);
    assert.equal(shown.length, moves.length);
    for (const { number, verdict, loss } of moves) {
      const [said, points = loss] = shown[number - 1].match(SENTENCES[verdict]) ?? [];
      const difference = `game ${index + 1}, move ${number}: ${verdict} (${loss}), shown as "${shown[number - 1]}"`;
      assert.ok(said && Math.abs(points - loss) < 0.06, difference);
      met.add(verdict);
    }
    const marked = moves.filter(({ verdict }) => verdict === "mistake" || verdict === "decisive");
    assert.equal(await page.locator(".chart .mistake").count(), marked.length);
  }
  assert.equal(games.length, 100);
  for (const verdict of ["best", "good", "inaccurate", "mistake", "decisive"])
    assert.ok(met.has(verdict), verdict);
});

test("a take from the second of two like factories is judged as that from the first", async (t) => {
  const page = await openPage(t, browser);
  const verdicts = [];
  for (const move of ["1R3", "2R3"]) {
    await analyze(page, `player: A\nplayer: B\ndeal RRRB RRRB YYKW BYKW BYKW\n${move}\n`);
    verdicts.push(...(await shownVerdicts(page)));
    await page.locator(".played", { hasText: `factory ${move[0]} → line 3` }).waitFor();
  }
  assert.equal(verdicts[1], verdicts[0]);
});

test("a blunder is marked with its cost, which outlasts a change of language", async (t) => {
  // The game ends after this move, so the values are exact. Line 1 scores 5 and a bonus of 2.
  const wall = ".YRKW/...../...../...../.....";
  const position = `azul1 official 5 draft 1 2 -/-/-/-/- B ? 0,0,0,0,0 30:-/-/-/-/-:${wall}:- 0:B/-/-/-/-:${wall}:*`;
  const page = await openPage(t, browser);
  await server.seat(page, ["Ada", "Grace"], { position });
  await page.locator(TILES).click();
  await page.keyboard.press("KeyF");
  await page.getByRole("link", { name: "Replay" }).click();
  await page.getByRole("slider").fill("1");
  await button(page, "Analyze the game").click();

  assert.match(await textOf(page.locator(".played")), /the center → the floor/);
  assert.equal(await textOf(page.locator(".analysis p")), "A mistake: 8.0 points behind the best");
  assert.equal(await page.locator('.mistake[data-seat="0"]').count(), 1);
  await assertAccessible(page);
  await button(page, "עברית").click();
  await says(page, "מהלך 1 מתוך 1");
  await page.locator(".played", { hasText: "מרכז השולחן ← שורת המינוס" }).waitFor();
});

test("a link brings back the analysis and the better move, from which its player plays on", async (t) => {
  const page = await openPage(t, browser);
  await searchOnly(page, 2000);
  await analyze(page, "player: A\nplayer: B\ndeal RRRB KKKK YYKW BYKW BYKW\n1R3 2KF\n");
  await page.locator(".mistakes button", { hasText: "Move 2" }).click();
  await page.waitForURL(/better=1/);
  await page.reload();
  await says(page, "Better at move 2");
  await button(page, "Play on from here").click();
  await button(page, "Start the match").click();
  await says(page, "Your turn");
  const { seats, toMove } = await server.matchOf(page);
  assert.deepEqual([toMove, seats[1].bot], [1, ""]);
});

test("a change of language does not stop the analysis", async (t) => {
  const page = await openPage(t, browser);
  await page.route(/ReviewMove/, () => {}, { times: 1 });
  await page.goto(server.recordLink("player: A\nplayer: B\ndeal RRRB KKKK YYKW BYKW BYKW\n1RF\n"));
  await button(page, "Analyze the game").click();
  await button(page, "עברית").click();
  await page.locator(".mistakes li").waitFor();
});

test("mistakes come costliest first, each with the better move on the board before it", async (t) => {
  await azul("match", "random", "greedy", "--seed=7", "--record=game.txt");
  const words = ["game.txt", "--nodes=1000", "--count=2", "--json", "--html=game.html"];
  const { mistakes } = JSON.parse(await azul("analyze", ...words));
  const page = await openPage(t, browser, { offline: true });
  await page.goto(pathToFileURL(join(folder, "game.html")).href);

  assert.equal(mistakes.length, 2);
  for (const { number, position, best } of mistakes) {
    await button(page, "Next mistake").click();
    await says(page, `Better at move ${number}`);
    const request = { position, notation: best.move };
    const { state, effect } = await server.call("RulesService/Evaluate", request);
    assert.deepEqual(await drawing(page), drawingOf(state));
    assert.equal(await page.locator(".market .suggested").count(), effect.taken);
    assert.equal(await page.locator(".board .suggested").count(), 1);
  }
  await button(page, "Show the move").click();
  await says(page, `Move ${mistakes[1].number} of`);
});

test("a bot's note and stderr stand beside its move as text, and its values are plotted", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  writeFileSync(
    join(folder, "chatty.py"),
    `import sys, azul

class Chatty:
    def choose(self, turn):
        print("looking at turn", turn.number, "${markup}", file=sys.stderr)
        return azul.Answer(turn.game.legal_moves()[0], 1e9 if turn.number == 4 else 2.5, "my plan: ${markup}")

@azul.hookimpl
def azul_bots():
    return {"chatty": Chatty}
`,
  );
  const files = ["--record=chat.txt", "--logs=chat.jsonl"];
  await azul("match", "./chatty.py", "greedy", "--seed=7", "--seconds=120", ...files);
  const words = ["chat.txt", "--nodes=300", "--logs=chat.jsonl", "--html=chat.html", "--json"];
  const { moves } = JSON.parse(await azul("analyze", ...words));
  const page = await openPage(t, browser, { offline: true });
  await page.goto(`${pathToFileURL(join(folder, "chat.html")).href}#?step=3`);

  const thought = await textOf(page.locator(".thought"));
  assert.ok(
    thought.endsWith(`value: +2.5my plan: ${markup}looking at turn 2 ${markup}\n`),
    thought,
  );
  assert.equal(await page.locator("img").count(), 0);
  const points = (look) =>
    page.locator(`.values polyline.${look}`).evaluate((it) => it.points.length);
  const own = moves.filter(({ seat }) => seat === 0);
  assert.equal(await points("own"), own.length);
  assert.equal(await points("analyst"), own.filter(({ value }) => value !== null).length);
  assert.equal(await page.locator(".values .beyond").count(), 1);
  await assertAccessible(page);

  await page.setViewportSize(PHONE.viewport);
  await page
    .locator(".dock")
    .getByRole("button", { name: /my plan/ })
    .click();
  await page.getByRole("dialog").getByText("looking at turn 2").waitFor();
  await page.keyboard.press("Escape");
  await button(page, "Step forward").click();
  await page.getByText("Nothing was noted at this moment.").waitFor();
});

test("with no limit given, the viewer's verdicts are still those of azul analyze", async (t) => {
  const record = "player: A\nplayer: B\ndeal RRRB KKKK YYKW BYKW BYKW\n1R3 2KF 3Y2 4B5\n";
  writeFileSync(join(folder, "short.txt"), record);
  const { moves } = JSON.parse(await azul("analyze", "short.txt", "--json"));
  const page = await openPage(t, browser);
  await analyze(page, record);
  const shown = await shownVerdicts(page);
  assert.equal(shown.length, 4);
  for (const { number, verdict, loss } of moves) {
    const [said, points = loss] = shown[number - 1].match(SENTENCES[verdict]) ?? [];
    assert.ok(said && Math.abs(points - loss) < 0.06, shown[number - 1]);
  }
});

test("a model's whole exchange stands beside its move", async (t) => {
  const provider = createServer((request, response) => {
    const message = { role: "assistant", content: "I like <b>red</b>, so 9R1" };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ index: 0, message, finish_reason: "stop" }] }));
  });
  await once(provider.listen(0, "127.0.0.1"), "listening");
  t.after(() => provider.close());
  const model = `llm:model=stubborn,base_url=http://127.0.0.1:${provider.address().port}`;
  await azul("match", model, "greedy", "--seed=7", "--record=llm.txt", "--logs=llm.jsonl");
  await azul("replay", "llm.txt", "--logs=llm.jsonl", "--html=llm.html");

  const page = await openPage(t, browser, { offline: true });
  await page.goto(`${pathToFileURL(join(folder, "llm.html")).href}#?forfeit=1`);
  await says(page, "It tried red from factory 9 to line 1");
  const titles = await page.locator(".thought summary").allTextContents();
  assert.deepEqual(titles.slice(0, 4), [
    "The prompt",
    "The model's reply",
    "Asked again",
    "The model's reply",
  ]);
  await page.getByText("I like <b>red</b>, so 9R1").first().waitFor();
  await page.getByText("The prompt").press("Enter");
  await page.getByRole("group", { name: "The prompt" }).getByText("1B1").waitFor();
  await assertAccessible(page);
});
