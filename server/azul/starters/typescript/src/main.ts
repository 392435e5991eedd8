// Talks to the referee: one JSON message a line. Print your own logs with console.error.
import { createInterface } from "node:readline";
import { bench, checkVectors } from "./checks.js";
import { newRandom, USUAL_LAYOUT } from "./game.js";
import { notation, readLayout, readPosition } from "./notation.js";
import { search } from "./search.js";
import { choose, options } from "./strategy.js";
import type { Strategy } from "./types.js";

async function play(strategy: Strategy) {
  let random = newRandom(0n);
  let layout = USUAL_LAYOUT;
  for await (const line of createInterface({ input: process.stdin })) {
    const { start, turn } = JSON.parse(line);
    if (start) {
      // A new game: reset what you remember.
      random = newRandom(BigInt(start.rngSeed));
      layout = readLayout(start.layout);
      console.log(JSON.stringify({ ready: { understands: ["layout", "special_factories"] } }));
    } else if (turn) {
      const game = readPosition(turn.state.position, layout);
      const { move, value, note } = strategy({ game, seconds: turn.seconds ?? Infinity, random });
      const answer = { turn: turn.number, move: notation(move), value, note };
      console.log(JSON.stringify({ answer }));
    }
  }
}

const words = process.argv.slice(2);
for (const word of words.filter((it) => !it.startsWith("-"))) {
  const [name, value] = word.split("=");
  if (!Object.hasOwn(options, name) || !value || Number.isNaN(Number(value))) {
    console.error(`${word} is not NAME=NUMBER for one of the options in strategy.ts.`);
    process.exit(2);
  }
  Object.assign(options, { [name]: Number(value) });
}

const flag = words.find((it) => it.startsWith("-"));
if (flag === undefined) await play(choose);
else if (flag === "--search") await play(search);
else if (flag === "--vectors") await checkVectors();
else if (flag === "--bench") bench(200_000);
else {
  console.error("The flags are --search, --vectors and --bench.");
  process.exitCode = 2;
}
