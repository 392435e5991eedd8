// Talks to the referee: one JSON message a line. Print your own logs with console.error.
import { createInterface } from "node:readline";
import { choose } from "./strategy.js";

for await (const line of createInterface({ input: process.stdin })) {
  const { start, turn } = JSON.parse(line);
  if (start) {
    // A new game: reset what you remember. It has your seat, the rules and a random seed.
    console.log(JSON.stringify({ ready: {} }));
  } else if (turn) {
    console.log(JSON.stringify({ answer: { turn: turn.number, move: choose(turn) } }));
  }
}
