// Drives the client in Node.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import * as azul from "@azul-arena/client";
import { drive } from "./commands.js";

const lines = createInterface(process.stdin)[Symbol.asyncIterator]();
const read = async () => (await lines.next()).value;
await drive(azul, read, console.log, (path) => readFileSync(path, "utf8"));
