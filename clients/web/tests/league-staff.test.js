// A term as its staff run it, on the pages of a real league. Each test goes on from the one before.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, PHONE } from "./harness.js";
import { botFile, part, press, saved, sees, servedLeague } from "./league-harness.js";

const league = servedLeague(() => "aliases = true");

const open = (t, options) =>
  league.open(t, `#/join/${league.organizer}`, { permissions: ["clipboard-read"], ...options });
const item = (page, name) => page.getByRole("listitem", { name, exact: true });
const visit = (page, name) => page.getByRole("link", { name, exact: true }).first().click();
const confirm = (page, verb) => press(page.getByRole("dialog"), verb);
const copied = async (page) =>
  new URL(await page.evaluate(() => navigator.clipboard.readText())).hash;

async function manage(page, name, verb) {
  await press(page.getByRole("group", { name, exact: true }), "More…");
  await confirm(page, verb);
}

function dropRoster(page, text) {
  const file = { name: "class.csv", mimeType: "", buffer: Buffer.from(text) };
  return page.locator(".drop input").setInputFiles(file);
}

test("a roster is shown as it was understood, and its doubts are settled there", async (t) => {
  const page = await open(t);
  const roster = "Term 1\nName;Group;Pair\nFirst;Lab 1;Cobalt\nSecnod;Lab 1;Cobalt\nנועה;Lab 2;\n";
  await dropRoster(page, `${roster}Wrong;Lab 2;\n;Lab 2;\n`);
  assert.ok(!page.url().includes(league.organizer));
  await sees(page, "may be a part of the class");
  await sees(page, "Row 1 is skipped");
  assert.ok(await page.getByRole("button", { name: "Invite 4 people" }).isDisabled());
  await assertAccessible(page);
  await page.getByLabel("Pair").selectOption("Team");
  await sees(page, "People: 4 · Teams: 1 · Alone: 2");
  await press(page, "Leave the row out");
  await sees(page, "Row 7 is skipped");
  assert.deepEqual((await league.call("GetOverview", {})).entries, []);
  await press(page, "Invite 4 people");
  await sees(page, "who have a link: 4");

  await manage(page, "Secnod", "Correct the name");
  await page.getByRole("dialog").getByLabel("Name").fill("Second");
  await confirm(page, "Correct the name");
  await manage(page, "Wrong", "Remove");
  await confirm(page, "Remove");
  await item(page, "Wrong").waitFor({ state: "detached" });
  await manage(page, "Second", "Revoke the link");
  await confirm(page, "Revoke");
  await sees(item(page, "Cobalt"), "Revoked");
  await dropRoster(page, "Name\nFirst\nSecond\n");
  await press(page, "Invite 2 people");
  await sees(page, /theirs is revoked: .Second/);
  const links = (await saved(page, () => press(page, "Save all links"))).toString();
  assert.match(links, /^First,,Cobalt,,http/m);
  await assertAccessible(page);
});

test("the organizer announces, hands in for an entry, and makes a boss of it", async (t) => {
  const page = await open(t);
  await visit(page, "Cobalt");
  await page.locator(".hand-in input").setInputFiles(botFile());
  await sees(page, "Version 1 is accepted");
  await sees(part(page, "Versions"), "handed in by the organizer");
  await press(page, "Make a boss");
  await page.getByLabel("The boss's name").fill("veteran");
  await confirm(page, "Make a boss");
  await visit(page, "Leaderboard");
  await sees(page.locator(".ladder .boss"), "veteran");
  await press(page, "Announce");
  await page.getByRole("textbox", { name: "The text" }).fill("Quiz on <b>Friday</b>");
  await confirm(page, "Announce");
  await sees(part(page, "Announcements"), "Quiz on <b>Friday</b>");

  await visit(page, "Organizer");
  await visit(page, "Results");
  await press(part(page, "Bosses"), "Retire");
  await confirm(page, "Retire");
  await page.getByRole("link", { name: "veteran" }).waitFor({ state: "detached" });
});

test("an assistant grades, and a late entry is graded after its extension", async (t) => {
  const page = await open(t);
  await press(item(page, "נועה"), "Copy link");
  const late = await league.open(t, await copied(page), { ...PHONE, locale: "he" });
  await page.getByRole("button", { name: "Close submissions" }).dblclick();
  await confirm(page, "Close submissions");
  await sees(late.locator(".hand-in"), "ההגשות סגורות");
  await press(item(page, "נועה"), "Extend");
  await page.getByLabel("Until").fill("2099-01-01T12:00");
  await confirm(page, "Extend");
  await sees(item(page, "נועה"), "Extended until Jan 1, 2099, 12:00");

  await visit(page, "Staff");
  await press(page, "Add an assistant");
  await page.getByRole("dialog").getByLabel("Name").fill("Tal");
  await confirm(page, "Add");
  await press(item(page, "Tal"), "Copy link");
  const assistant = await league.open(t, await copied(page));
  await item(assistant, "Cobalt").waitFor();
  assert.equal(await assistant.locator(".league button").count(), 0);
  await visit(assistant, "Results");
  await press(assistant, "Play for grades");
  await assistant.getByLabel("Its name").fill("Week 1");
  await assistant.getByLabel("Games against each boss").fill("2");
  await confirm(assistant, "Play for grades");
  const first = item(assistant, "Week 1");
  const grades = (await saved(assistant, () => press(first, "Save the grades"))).toString();
  assert.match(grades, /^First,,,Cobalt,1,/m);

  await late.locator(".hand-in input").setInputFiles(botFile());
  await sees(late, "גרסה 1 התקבלה");
  await sees(first, /Changed since: .נועה/);
  await press(first, "Grade some again");
  await assistant.getByLabel("נועה").check();
  await confirm(assistant, "Grade some again");
  await sees(first, "Replaced by");
  const second = assistant.getByRole("listitem").filter({ hasText: "Corrects" });
  const again = await saved(assistant, () => press(second, "Save the grades"));
  assert.match(again.toString(), /^נועה,,,נועה,1,/m);
  assert.equal((await saved(assistant, () => press(first, "Save the grades"))).toString(), grades);
  await assertAccessible(assistant);
  await sees(part(page, "What the staff have done"), /Tal. · /);

  await visit(late, "טבלת הדירוג");
  await sees(late.locator(".ladder .own"), "נועה");
  assert.equal(await late.getByText("Cobalt").count(), 0);
});

test("an appeal: a game is run again, and voided with a reason", async (t) => {
  const { games } = await league.call("ListGames", { entrant: "נועה", kind: "GAME_KIND_RATED" });
  const page = await open(t);
  await item(page, "Cobalt").waitFor();
  await page.goto(`${league.url}/#/game/${games[0].matchId}`);
  await press(page, "Run it again");
  await page.getByRole("link", { name: "Run again on" }).waitFor();
  await press(page, "Void the game");
  await page.getByLabel("The reason").fill("a busy machine");
  await confirm(page, "Void the game");
  await sees(part(page, "About this game"), "a busy machine");
  await assertAccessible(page);
});

test("copies are named, a tied final is a tie, and a person is erased", async (t) => {
  const page = await open(t);
  await press(item(page, "נועה"), "Extend");
  await page.getByLabel("Until").fill("");
  await confirm(page, "Extend");
  await visit(page, "Copying");
  await sees(page, /Cobalt.*handed in the same files earlier: .mine\.py/);
  const sources = await saved(page, () => press(page, "Save everyone's source"));
  assert.ok(sources.includes("Cobalt/mine.py"));

  await visit(page, "Results");
  for (const verb of ["Start the final", "Play it again"]) {
    await press(page, verb);
    await page.getByLabel("Games in all").fill("2");
    await confirm(page, verb);
    await sees(page, "are tied for first place");
  }
  await league.until("GetFinal", {}, ({ number, rows }) => number === 2 && rows.length);
  await visit(page, "People");
  await press(item(page, "Cobalt"), "Disqualify");
  await confirm(page, "Disqualify");
  await visit(page, "Leaderboard");
  await sees(part(page, "The final"), "Disqualified");
  await page.getByLabel("Which final").selectOption("Final 1");
  await sees(page, "Final 2 has replaced this one.");
  await assertAccessible(page);

  await visit(page, "Organizer");
  await manage(page, "נועה", "Erase for good");
  await sees(page, "The source and the logs of");
  await confirm(page, "Erase for good");
  await page.getByText("נועה").first().waitFor({ state: "detached" });
  await visit(page, "Staff");
  await press(part(page, "Your own link"), "Renew");
  await confirm(page, "Renew");
  await sees(page, "renewed the organizer's link");
});
