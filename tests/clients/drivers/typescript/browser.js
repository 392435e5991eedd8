// Drives the client in a page. The arguments are Chromium's path and the page's address.

import { createInterface } from "node:readline";
import { build } from "esbuild";
import { chromium } from "playwright-core";

const [executablePath, address] = process.argv.slice(2);
const contents = `
  import * as azul from "@azul-arena/client/browser";
  import { drive } from "./commands.js";
  window.run = () => drive(azul, window.read, window.write);
`;
const stdin = { contents, resolveDir: import.meta.dirname };
const [script] = (await build({ stdin, bundle: true, write: false })).outputFiles;

const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
try {
  const page = await browser.newPage();
  const lines = createInterface(process.stdin)[Symbol.asyncIterator]();
  await page.exposeFunction("read", async () => (await lines.next()).value);
  await page.exposeFunction("write", console.log);
  await page.goto(address);
  await page.addScriptTag({ content: script.text });
  await page.evaluate("run()");
} finally {
  await browser.close();
}
