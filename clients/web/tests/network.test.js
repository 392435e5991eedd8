// A friend on another machine of a home network. Such a page is no secure context, so it lacks
// `crypto.randomUUID` and the clipboard. Two network namespaces and a cable stand for the machines.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import {
  AZUL,
  button,
  CHROMIUM,
  clickMove,
  joinAs,
  launchBrowser,
  openPage,
  PHONE,
  says,
  scratchFolder,
  seatKind,
  Server,
} from "./harness.js";

/** A network namespace, which lasts until the tests end. `unshare` is the command that makes it. */
async function machine(...unshare) {
  const holder = spawn(unshare[0], [...unshare.slice(1), "sh", "-c", "echo && exec cat"], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  after(() => holder.stdin.end());
  await once(holder.stdout, "readable");
  const enter = ["nsenter", `--target=${holder.pid}`, "--user", "--net", "--preserve-credentials"];
  return {
    pid: holder.pid,
    enter,
    ip: (words) => execFileSync(enter[0], [...enter.slice(1), "ip", ...words.split(" ")]),
    /** A script that runs a program on this machine. */
    wrap(program) {
      const script = join(scratchFolder(), "run");
      writeFileSync(script, `#!/bin/sh\nexec ${enter.join(" ")} '${program}' "$@"\n`, {
        mode: 0o755,
      });
      return script;
    },
  };
}

const home = await machine("unshare", "--user", "--map-root-user", "--net");
const away = await machine(...home.enter, "unshare", "--net");
home.ip(`link add name cable type veth peer name cable netns ${away.pid}`);
for (const [index, { ip }] of [home, away].entries()) {
  ip(`address add 192.168.77.${index + 1}/24 dev cable`);
  ip("link set cable addrgenmode none");
  ip("link set cable up");
  ip("link set lo up");
}
// Chromium drops its requests when the network changes. So the cable gets no IPv6 address, which
// would arrive a second or two late, and it is fully up before a browser starts.
for (const { ip } of [home, away]) {
  for (let tries = 0; !ip("link show cable").includes("state UP"); tries++) {
    assert.ok(tries < 600, "the cable did not come up");
    await sleep(50);
  }
}

const server = new Server("--host=192.168.77.1", "--open");
server.program = home.wrap(AZUL);
const [, ...browsers] = await Promise.all([
  server.start(),
  launchBrowser(home.wrap(CHROMIUM)),
  launchBrowser(away.wrap(CHROMIUM)),
]);
after(() => Promise.all([server.stop(), ...browsers.map((browser) => browser.close())]));

test("a friend joins by a copied link over plain HTTP, and plays on after the cable was out", async (t) => {
  const ada = await openPage(t, browsers[0], { expected: /net::ERR_/ });
  const grace = await openPage(t, browsers[1], { expected: /net::ERR_/, ...PHONE });
  await ada.goto(server.url);
  await seatKind(ada, 2).selectOption("friend");
  await button(ada, "Start the match").click();
  await ada.evaluate(() =>
    addEventListener("copy", ({ target }) => (window.copied = target.value)),
  );
  await button(ada, "Copy").click();
  await ada.getByText("The link is copied.").waitFor();

  await grace.goto(await ada.evaluate(() => window.copied));
  assert.equal(await grace.evaluate(() => isSecureContext), false);
  await joinAs(grace, "Grace");
  await clickMove(ada);
  await clickMove(grace);
  await says(grace, /Player 1. to move/);

  // The friend's packets vanish with no error, as when a phone leaves the Wi-Fi's reach.
  home.ip("route add blackhole 192.168.77.2");
  await clickMove(ada);
  await grace.getByText("Reconnecting…").waitFor();
  home.ip("route delete blackhole 192.168.77.2");
  await clickMove(grace);
  await says(ada, /Your turn.*Grace/);
});
