// The client for Node, over gRPC.

import { connect } from "node:net";
import { connect as connectSecurely } from "node:tls";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { BaseClient } from "./client.js";
import { Connection, type ConnectionOptions, introduction } from "./connection.js";
import { invalid } from "./errors.js";

export * from "./common.js";

export interface ClientOptions extends ConnectionOptions {
  /** Encrypts the connection: `true` trusts Node's authorities, and `ca` (PEM) only your own. */
  tls?: boolean | { ca: string };
}

/** A connection to one server, made at the first call. */
export class Client extends BaseClient {
  /** @param address `HOST:PORT` or `unix:PATH`; `$AZUL_SERVER` or `127.0.0.1:50051` by default. */
  constructor(address?: string, options: ClientOptions = {}) {
    address ||= process.env.AZUL_SERVER || "127.0.0.1:50051";
    const path = /^unix:(?:\/\/)?(.+)$/.exec(address)?.[1];
    const baseUrl = `${options.tls ? "https" : "http"}://${path ? "localhost" : address}`;
    if (!path && !(/^[^/\s]+:\d+$/.test(address) && URL.canParse(baseUrl))) {
      throw invalid(`${JSON.stringify(address)} is not HOST:PORT or unix:PATH`);
    }
    const key = options.apiKey || process.env.AZUL_API_KEY;
    const interceptors = [introduction(key), ...(options.interceptors ?? [])];
    const ca = typeof options.tls === "object" ? options.tls.ca : undefined;
    const dial = (path: string) =>
      options.tls ? connectSecurely({ path, ca, ALPNProtocols: ["h2"] }) : connect(path);
    const sessionManager = new Http2SessionManager(
      baseUrl,
      { pingIntervalMs: 15_000, pingTimeoutMs: 10_000 },
      { ca, createConnection: path ? () => dial(path) : undefined },
    );
    const transport = createGrpcTransport({ baseUrl, sessionManager, interceptors });
    const disconnect = () => sessionManager.abort();
    super(new Connection(transport, address, options.retrySeconds, disconnect));
  }
}
