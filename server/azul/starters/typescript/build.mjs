// Turns src/*.ts into dist/*.js with the best tool at hand, and never needs the network:
// the TypeScript compiler after `npm install`, or else Node's own type stripping (22.13 and later),
// or else a stand-in that knows only `import type`, and simple types on variables and on a
// function's first line.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import module from "node:module";

const tsc = "node_modules/typescript/bin/tsc";
const node = (...args) => spawnSync(process.execPath, args, { stdio: "inherit" }).status ?? 1;

const stripSimpleTypes = (source) =>
  source
    .replace(/^import type .*;$/gm, "")
    .replace(/\b((?:const|let) \w+): [\w.[\]]+ =/g, "$1 =")
    .replace(/^(export )?(async )?function .*\{$/gm, (line) => line.replace(/: [\w.[\]]+/g, ""));

if (fs.existsSync(tsc)) process.exit(node(tsc));

const strip = module.stripTypeScriptTypes ?? stripSimpleTypes;
fs.mkdirSync("dist", { recursive: true });
for (const file of fs.readdirSync("src").filter((name) => /(?<!\.d)\.ts$/.test(name))) {
  const output = `dist/${file.replace(/ts$/, "js")}`;
  fs.writeFileSync(output, strip(fs.readFileSync(`src/${file}`, "utf8")));
  if (node("--check", output) !== 0) {
    console.error(`If src/${file} is valid TypeScript, run \`npm install\` to get the compiler.`);
    process.exit(1);
  }
}
