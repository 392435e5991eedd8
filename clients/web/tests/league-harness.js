// A real league and a browser for one file's tests, and the steps that those share.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, before } from "node:test";
import { setTimeout } from "node:timers/promises";

import { AZUL, azulIn, launchBrowser, openPage, scratchFolder } from "./harness.js";

// The clock is so long that a busy machine causes no forfeit, and the ladder rests after a set each.
const SETTINGS = `
name = "Spring <i>Cup</i>"
seconds = 60
startup_seconds = 60
margin = 1000
bosses = []
`;
const REFUSALS = { expected: /status of 4\d\d/ };
const WAIT = 180_000;

class League {
  #folder = scratchFolder();

  /** `settings` gives more lines of league.toml, once `url` is known. */
  async start(settings) {
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    const { port } = probe.address();
    this.url = `http://127.0.0.1:${port}`;
    this.organizer = JSON.parse(await azulIn(this.#folder, "league", "init", ".", "--json")).token;
    this.write("league.toml", `${SETTINGS}url = "${this.url}"\n${await settings(this.url)}`);
    await once(probe.close(), "close");
    const flags = ["--port=0", `--http-port=${port}`, "--exit-with-parent", "--log-level=error"];
    this.server = spawn(AZUL, ["league", "serve", this.#folder, "--json", ...flags], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    const ready = await createInterface(this.server.stdout)[Symbol.asyncIterator]().next();
    assert.ok(!ready.done, "the server ended before it was ready");
    this.browser = await launchBrowser();
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.kill()) await once(this.server, "exit");
  }

  write(name, text) {
    mkdirSync(dirname(join(this.#folder, name)), { recursive: true });
    writeFileSync(join(this.#folder, name), text);
  }

  /** A page that fails its test if it calls any other service than the league's. */
  async open(t, path, options) {
    const page = await openPage(t, this.browser, { ...REFUSALS, ...options });
    page.setDefaultTimeout(WAIT);
    const services = new Set();
    page.on("request", (request) => services.add(request.url().match(/azul\.v1\.(\w+)/)?.[1]));
    t.after(() => assert.deepEqual([...services].filter(Boolean), ["LeagueService"]));
    await page.goto(`${this.url}/${path}`);
    return page;
  }

  async call(method, request, token = this.organizer) {
    const response = await fetch(`${this.url}/azul.v1.LeagueService/${method}`, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${token}` },
      body: JSON.stringify(request),
    });
    const reply = await response.json();
    assert.ok(response.ok, reply.message);
    return reply;
  }

  /** Repeats a call until its reply is as wanted. */
  async until(method, request, isWanted) {
    for (const end = Date.now() + WAIT; Date.now() < end; await setTimeout(300)) {
      const reply = await this.call(method, request);
      if (isWanted(reply)) return reply;
    }
    assert.fail(`${method} never gave what was wanted`);
  }

  /** Gives their tokens. A person is a name, or a name, a comma and an email. */
  async invite(...people) {
    const roster = Buffer.from(["Name,Email", ...people].join("\n")).toString("base64");
    return (await this.call("Invite", { roster })).members.map(({ token }) => token);
  }
}

export function servedLeague(settings = () => "") {
  const league = new League();
  before(() => league.start(settings));
  after(() => league.stop());
  return league;
}

/** `fails` is a Python condition under which the bot raises. */
export function botFile(fails = "False") {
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

export const press = (place, name) => place.getByRole("button", { name, exact: true }).click();
export const sees = (place, text) => place.getByText(text).first().waitFor();
export const part = (page, name) => page.getByRole("region", { name, exact: true });

export async function saved(page, click) {
  const [download] = await Promise.all([page.waitForEvent("download"), click()]);
  return readFileSync(await download.path());
}
