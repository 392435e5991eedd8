// Puzzles, in which the server plays the defense.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import {
  assertAccessible,
  button,
  drawing,
  launchBrowser,
  openPage,
  PHONE,
  playNotation,
  says,
  Server,
} from "./harness.js";

const [server, browser] = await Promise.all([new Server().start(), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

const puzzleAfter = (number, moves) => server.call("RulesService/GetPuzzle", { number, moves });

test("a wrong move is answered and can be tried again, and the right ones win", async (t) => {
  const page = await openPage(t, browser);
  await page.goto(`${server.url}/#/puzzle/1`);
  await says(page, "Find the win");
  const start = await drawing(page);
  let puzzle = await puzzleAfter(1, []);
  const { legalMoves } = await server.call("RulesService/Evaluate", { position: puzzle.position });
  const wrong = legalMoves
    .map(
      ({ take }) =>
        `${take.factory ?? "C"}${take.color === "COLOR_BLACK" ? "K" : take.color[6]}${take.line ?? "F"}`,
    )
    .find((move) => !puzzle.solutions.includes(move));
  await playNotation(page, wrong);
  await says(page, "That lets the win go");
  await assertAccessible(page);
  await button(page, "Try another move").click();
  await says(page, "Find the win");
  assert.deepEqual(await drawing(page), start);

  for (const moves = []; !puzzle.solved; puzzle = await puzzleAfter(1, moves)) {
    if (moves.length === 1) {
      await says(page, "Right. Go on");
      await page.waitForURL(/moves=/);
      await page.reload();
    }
    moves.push(puzzle.solutions[0]);
    await playNotation(page, puzzle.solutions[0]);
  }
  await page.getByRole("heading", { name: "Solved" }).waitFor();
  await page.getByRole("link", { name: "Another puzzle" }).click();
  await page.getByText("Puzzle 2").waitFor();
});

test("the lobby leads to the puzzle of the day, whose move can be shown: on a phone, in Hebrew", async (t) => {
  const page = await openPage(t, browser, { ...PHONE, locale: "he-IL" });
  await page.goto(server.url);
  await page.getByRole("link", { name: "לפתרון" }).tap();
  await page.waitForURL(/#\/puzzle\/20\d{6}$/);
  await says(page, "מצאו את הניצחון");
  await button(page, "הצגת המהלך").tap();
  await page.locator(".board .suggested").tap();
  await says(page, /נכון|החידה נפתרה/);
});
