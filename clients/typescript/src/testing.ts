// Starts servers for integration tests.

import { execSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { Client } from "./node.js";

/**
 * A server in test mode. Its matches are in memory, unless it was started with the flag `--data`
 * or `--database`.
 */
export interface TestServer {
  /** Where it serves gRPC. */
  address: string;
  /** The `HOST:PORT` where it serves HTTP. */
  httpAddress: string;
  /** A client that is connected to it, with its API key. */
  client: Client;
  /** Ends the server at once, as `kill -9` does. */
  kill(): Promise<void>;
  /** Kills the server if it is running, and starts it again on the same ports. */
  restart(): Promise<void>;
  /** Closes the client, and stops the server. */
  stop(): Promise<void>;
}

/**
 * Runs `$AZUL_BIN`, or `azul` from PATH, on free ports with any further flags of `azul serve`.
 * `$AZUL_COMMAND` can name a whole command, such as `uv tool run --from WHEEL azul`. `AZUL_*`
 * variables are not passed on.
 */
export async function startServer(...flags: string[]): Promise<TestServer> {
  const args = [...azul(), "serve", "--test-mode", "--port", "0", "--http-port", "0", "--json"];
  if (!flags.some((flag) => /^--(data|database)(=|$)/.test(flag))) args.push("--memory");
  args.push("--exit-with-parent", "--log-level", "warning", ...flags);
  let running = await run(args);

  const { grpc: address, http: httpAddress } = running;
  // The last flag of each name counts.
  args.push("--http-port", portOf(httpAddress));
  if (!address.startsWith("unix:")) args.push("--port", portOf(address));
  const words = flags.flatMap((flag) => flag.split(/(?<=^--api-key)=/));
  const apiKey = words.findLast((_, index) => words[index - 1] === "--api-key");
  const client = new Client(address, { apiKey });
  return {
    address,
    httpAddress,
    client,
    kill: () => running.end("SIGKILL"),
    async restart() {
      await running.end("SIGKILL");
      running = await run(args);
    },
    async stop() {
      client.close();
      await running.end("SIGTERM");
    },
  };
}

/** A command's own Python is run directly, since only then can the server be killed. */
function azul(): string[] {
  const { AZUL_BIN, AZUL_COMMAND } = process.env;
  if (!AZUL_COMMAND) return [AZUL_BIN || "azul"];
  const python = execSync(`${AZUL_COMMAND} serve --print-python`, { env: environment() });
  return [python.toString().trim(), "-P", "-m", "azul"];
}

function environment() {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith("AZUL_")),
  );
}

/** Starts the process, and waits until it is ready. */
async function run([program = "", ...args]: string[]) {
  const child = spawn(program, args, {
    env: environment(),
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = new Promise((resolve) => child.once("close", resolve));
  const limit = setTimeout(() => child.kill("SIGKILL"), 60_000);
  const line = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).once("line", resolve);
    child.once("close", () => reject(new Error("azul serve did not get ready")));
    child.once("error", (cause) => {
      reject(new Error("cannot run azul; put it on PATH or name it in AZUL_BIN", { cause }));
    });
  }).finally(() => clearTimeout(limit));

  const { grpc, http }: { grpc: string; http: string } = JSON.parse(line);
  const end = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    await ended;
  };
  return { grpc, http, end };
}

function portOf(address: string): string {
  return address.slice(address.lastIndexOf(":") + 1);
}
