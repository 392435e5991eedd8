// Talks to the referee: one JSON message a line. Print your own logs with console.error.
import { createInterface } from "node:readline";
import { bench, checkVectors } from "./checks.js";
import { newRandom } from "./game.js";
import { notation, readPosition } from "./notation.js";
import { search } from "./search.js";
import { choose } from "./strategy.js";
import type { Strategy } from "./types.js";

async function play(strategy: Strategy) {
  let random = newRandom(0n);
  for await (const line of createInterface({ input: process.stdin })) {
    const { start, turn } = JSON.parse(line);
    if (start) {
      // A new game: reset what you remember.
      random = newRandom(BigInt(start.rngSeed));
      console.log(JSON.stringify({ ready: {} }));
    } else if (turn) {
      const game = readPosition(turn.state.position);
      const { move, value, note } = strategy({ game, seconds: turn.seconds ?? Infinity, random });
      const answer = { turn: turn.number, move: notation(move), value, note };
      console.log(JSON.stringify({ answer }));
    }
  }
}

const flag = process.argv[2];
if (flag === undefined) await play(choose);
else if (flag === "--search") await play(search);
else if (flag === "--vectors") await checkVectors();
else if (flag === "--bench") bench(200_000);
else {
  console.error("The flags are --search, --vectors and --bench.");
  process.exitCode = 2;
}
