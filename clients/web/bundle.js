// Bundles the viewer into azul_table/bundled, from where Python packs it into pages that are one
// file. The bundles are committed, so that an installed copy needs no Node.
// With --check, this fails if they are stale instead.

import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";

import { build } from "esbuild";

const check = process.argv.includes("--check");
const entries = [
  "js/packed/viewer.js",
  "css/viewer.css",
  "js/packed/launcher.js",
  "css/launcher.css",
  "js/packed/games.js",
];
const notice = "/* Generated from ../static by `make generate`: do not edit. */";

const { outputFiles = [] } = await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: entries.map((entry) => `azul_table/static/${entry}`),
  entryNames: "[name]",
  outdir: "azul_table/bundled",
  bundle: true,
  format: "esm",
  minify: true,
  lineLimit: 500,
  loader: { ".svg": "dataurl" },
  banner: { js: notice, css: notice },
  write: !check,
});

const stale = outputFiles.filter(
  ({ path, text }) => !existsSync(path) || readFileSync(path, "utf8") !== text,
);
if (stale.length) {
  console.error(`Stale, so run \`make generate\`: ${stale.map(({ path }) => basename(path))}`);
  process.exitCode = 1;
}
