// A real server and a real browser for the tests, and a few steps that they share.

import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

import axe from "axe-core";
import { chromium } from "playwright-core";

export const AZUL = process.env.AZUL_BIN ?? "azul";
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "azul-web-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs `azul` in a folder, and gives what it prints. */
export async function azulIn(cwd, ...words) {
  return (await promisify(execFile)(AZUL, words, { cwd, maxBuffer: 2 ** 26 })).stdout;
}

export class Server {
  program = AZUL;
  #data = scratchFolder();
  #port = 0;

  constructor(...flags) {
    this.flags = flags;
  }

  /** Starts, or starts again on the same port and data. */
  async start() {
    const flags = ["--port=0", `--http-port=${this.#port}`, `--data=${this.#data}`, ...this.flags];
    const quietly = ["--json", "--exit-with-parent", "--log-level=error"];
    this.process = spawn(this.program, ["serve", ...quietly, ...flags], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    for await (const line of createInterface(this.process.stdout)) {
      this.url = `http://${JSON.parse(line).http}`;
      this.#port = new URL(this.url).port;
      return this;
    }
    throw new Error("the server ended before it was ready");
  }

  async stop(signal = "SIGTERM") {
    if (this.process.kill(signal)) await once(this.process, "exit");
  }

  async call(method, request) {
    const response = await fetch(
      `${this.url}/azul.v1.${method.includes("/") ? "" : "MatchService/"}${method}`,
      {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(request),
      },
    );
    const reply = await response.json();
    assert.ok(response.ok, reply.message);
    return reply;
  }

  /** The match that a page shows. */
  async matchOf(page) {
    await page.waitForURL(/#\/(match|replay)\//);
    return (await this.call("GetMatch", { matchId: matchIdOf(page) })).match;
  }

  /** Creates a match, and seats these people in it. */
  async create(names, settings) {
    const { match, creatorToken } = await this.call("CreateMatch", settings);
    const tokens = [];
    for (const name of names)
      tokens.push((await this.call("JoinMatch", { matchId: match.id, name })).token);
    return { matchId: match.id, creatorToken, tokens };
  }

  /** Opens a match in a page whose browser holds these tokens, which are listed by seat. */
  async open(page, { matchId, tokens, creatorToken = "" }) {
    const wallet = JSON.stringify({ tokens: { ...tokens }, creatorToken, invitations: [] });
    await page.addInitScript(
      ([key, value]) => location.host && (localStorage[key] ??= value),
      [`azul.1.match.${matchId}`, wallet],
    );
    await page.goto(`${this.url}/#/match/${matchId}`);
  }

  /** Creates a match, and opens it in a page that is its host and holds the first seats. */
  async seat(page, names, settings) {
    const created = await this.create(names, settings);
    await this.open(page, created);
    return created;
  }

  /** Plays a move for whoever is to move: the one given, or else the first legal one. */
  async move({ matchId, tokens }, notation) {
    const { match } = await this.call("GetMatch", { matchId, token: tokens[0] });
    const move = notation ? { notation } : { move: match.legalMoves[0] };
    const token = tokens[match.state.toMove];
    await this.call("SubmitMove", { matchId, token, turn: match.turn, ...move });
  }

  recordLink(record) {
    return `${this.url}/#/record?${new URLSearchParams({ text: record })}`;
  }
}

export function matchIdOf(page) {
  return page.url().match(/#\/\w+\/([^?]+)/)[1];
}

/** The first of these programs that is on PATH. */
export function programPath(...names) {
  const [path] = spawnSync("which", names, { encoding: "utf8" }).stdout.split("\n");
  assert.ok(path, `install ${names.join(" or ")}`);
  return path;
}

/** The headless shell has no toolbar to draw for each window, so the tests take less time. */
export const CHROMIUM = process.env.CHROMIUM ?? programPath("chromium-headless-shell", "chromium");

export function launchBrowser(executablePath = CHROMIUM) {
  return chromium.launch({ executablePath });
}

/**
 * A page in a profile of its own, which fails its test if anything reaches the console. The browser
 * itself logs each failed request, so a test that causes some names them in `expected`.
 */
export async function openPage(test, browser, { expected = /$^/, ...options } = {}) {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    reducedMotion: "reduce",
    locale: "en-US",
    ...options,
  });
  context.setDefaultTimeout(60_000);
  const errors = [];
  context.on("weberror", (error) => errors.push(error.error().stack));
  context.on("dialog", (dialog) => errors.push(`a script opened a dialog: ${dialog.message()}`));
  context.on("console", (message) => expected.test(message.text()) || errors.push(message.text()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return context.newPage();
}

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  // To preload a sheet that imports others, axe inlines it, which the pages' policy forbids.
  const options = { resultTypes: ["violations"], preload: false };
  const { violations } = await page.evaluate((given) => window.axe.run(given), options);
  const findings = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
  assert.deepEqual(findings, []);
}

export const TILES = ".market button:not([aria-hidden])";
export const PLACES = '.board button[aria-disabled="false"]';

export const EMPTY_BOARD = "0:-/-/-/-/-:...../...../...../...../.....:-";
/** Seat 1 is to move, with a yellow tile on line 2 and red in the wall's third row. */
export const MID_DRAFT = `azul1 official 2 draft 1 1 BRRR/YYKW/-/-/- *KK ? 0,0,0,0,0 1:-/Y/-/-/-:...../...../....R/...../.....:- ${EMPTY_BOARD}`;
/** Taking the last tile to line 2 lays it between two others and under a third. */
export const LAST_MOVE = `azul1 official 3 draft 1 1 -/-/-/-/- B ? 0,0,0,0,0 6:-/B/-/-/-:.Y.../W.Y../...../...../.....:*KK ${EMPTY_BOARD}`;

/** Waits until the caption over the table holds a text. */
export const says = (page, text) => page.locator(".words", { hasText: text }).waitFor();
export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const seatKind = (page, number) => page.getByLabel(`Seat ${number}`, { exact: true });

/** A pattern line of the first board. */
export function line(page, number) {
  return page.locator('.seat[data-seat="0"] .line').nth(number - 1);
}

/** An element's text, without the marks that keep a name's direction to itself. */
export async function textOf(locator) {
  return (await locator.textContent()).replace(/[\u2068\u2069]/g, "");
}

export async function joinAs(page, name) {
  await page.getByLabel("Your name").fill(name);
  await button(page, "Join").click();
}

/** Takes the first tiles on offer to the first line that is lit. */
export async function clickMove(page) {
  await page.locator(TILES).first().click();
  await page.locator(PLACES).first().click();
}

/** Plays a move that is given in notation, by clicks. */
export async function playNotation(page, notation) {
  const [first, second, third] = notation;
  if (second === ">") return page.locator(`.neighbor[data-key="Digit${third}"]`).click();
  if (second !== "@") {
    const source = first === "C" ? ".center" : `.factory[data-number="${first}"]`;
    const color = { B: "blue", Y: "yellow", R: "red", K: "black", W: "white" }[second];
    await page.locator(`${source} button[data-color="${color}"]`).first().click();
  }
  await page.locator(`.board [data-key="${third === "F" ? "KeyF" : `Digit${third}`}"]`).click();
}

/** The scores, walls and lines that a page shows, in the shape of `drawingOf`. */
export function drawing(page) {
  return page.$$eval(".board", (boards) =>
    boards.map((board) => {
      const colors = (selector) =>
        [...board.querySelectorAll(selector)].map(
          (space) => space.querySelector(".tile")?.dataset.color ?? "unspecified",
        );
      const lines = [...board.querySelectorAll(".line")].map(
        (line) => line.querySelectorAll(".tile").length,
      );
      return {
        score: Number(board.querySelector(".score").textContent),
        wall: colors(".wall .space"),
        lines,
      };
    }),
  );
}

export function drawingOf(state) {
  return state.boards.map(({ score, wall, lines }) => ({
    score,
    wall: wall.flatMap((row) =>
      row.spaces.map((color) => color.slice("COLOR_".length).toLowerCase()),
    ),
    lines: lines.map((line) => line.count),
  }));
}
