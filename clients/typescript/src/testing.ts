// Starts servers for integration tests.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { Client } from "./node.js";

/** A server in test mode, with its matches in memory. */
export interface TestServer {
  /** Where it serves gRPC. */
  address: string;
  /** Where it serves HTTP, if it was started with `--http-port`. */
  httpAddress?: string;
  /** A client that is connected to it. */
  client: Client;
  stop(): Promise<void>;
}

/**
 * Runs `$AZUL_BIN`, or `azul` from PATH, on a free port with any further flags of `azul serve`.
 * `AZUL_*` variables are not passed on.
 */
export async function startServer(...flags: string[]): Promise<TestServer> {
  const args = ["serve", "--test-mode", "--port", "0", "--memory", "--json", "--exit-with-parent"];
  args.push("--log-level", "warning", ...flags);
  const variables = Object.entries(process.env).filter(([name]) => !name.startsWith("AZUL_"));
  const child = spawn(process.env.AZUL_BIN || "azul", args, {
    env: Object.fromEntries(variables),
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

  const ready: { grpc: string; http?: string | null } = JSON.parse(line);
  const client = new Client(ready.grpc);
  const stop = async () => {
    client.close();
    child.kill();
    await ended;
  };
  return { address: ready.grpc, httpAddress: ready.http ?? undefined, client, stop };
}
