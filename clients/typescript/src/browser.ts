// The client for browsers, with calls by the Connect protocol and streams on WebSockets.

import { createConnectTransport } from "@connectrpc/connect-web";
import { BaseClient } from "./client.js";
import { Connection, type ConnectionOptions, introduction } from "./connection.js";
import { invalid } from "./errors.js";
import { onWebSockets } from "./websocket.js";

export * from "./common.js";

export type ClientOptions = ConnectionOptions;

/** A connection to the HTTP port of one server. */
export class Client extends BaseClient {
  /** @param url The address of `azul serve --http-port`; the page's own origin by default. */
  constructor(url: string = location.origin, options: ClientOptions = {}) {
    if (!/^https?:\/\/\S+$/i.test(url)) {
      throw invalid(`${JSON.stringify(url)} is not a URL such as http://127.0.0.1:8080`);
    }
    const interceptors = [introduction(options.apiKey), ...(options.interceptors ?? [])];
    const { unary } = createConnectTransport({ baseUrl: url, useBinaryFormat: true, interceptors });
    const stream = onWebSockets(url, interceptors);
    super(new Connection({ unary, stream }, url, options.retrySeconds));
  }
}
