// A real server and a real browser for the tests, and a few steps that they share.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import axe from "axe-core";
import { chromium } from "playwright-core";

export const AZUL = process.env.AZUL_BIN ?? "azul";
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "azul-web-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export class Server {
  #data = scratchFolder();
  #port = 0;

  constructor(...flags) {
    this.flags = flags;
  }

  /** Starts, or starts again on the same port and data. */
  async start() {
    const flags = ["--port=0", `--http-port=${this.#port}`, `--data=${this.#data}`, ...this.flags];
    const quietly = ["--json", "--exit-with-parent", "--log-level=error"];
    this.process = spawn(AZUL, ["serve", ...quietly, ...flags], {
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
    return (await this.call("GetMatch", { matchId: page.url().split("/").at(-1) })).match;
  }

  /** Creates a match, and opens it in a page that holds the first seats. */
  async seat(page, names, settings) {
    const { match } = await this.call("CreateMatch", settings);
    const tokens = [];
    for (const name of names)
      tokens.push((await this.call("JoinMatch", { matchId: match.id, name })).token);
    const wallet = JSON.stringify({ tokens: { ...tokens }, creatorToken: "", invitations: [] });
    await page.addInitScript(
      ([key, value]) => localStorage.setItem(key, value),
      [`azul.1.match.${match.id}`, wallet],
    );
    await page.goto(`${this.url}/#/match/${match.id}`);
    return { matchId: match.id, tokens };
  }
}

export function launchBrowser() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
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
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const findings = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
  assert.deepEqual(findings, []);
}

export const TILES = ".market button:not([aria-hidden])";
export const PLACES = '.board button[aria-disabled="false"]';

/** Takes the first tiles on offer to the first line that is lit. */
export async function clickMove(page) {
  await page.locator(TILES).first().click();
  await page.locator(PLACES).first().click();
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
