// The client for browsers, over the Connect protocol.

import { createConnectTransport } from "@connectrpc/connect-web";
import { BaseClient } from "./client.js";
import { bearer, Connection, type ConnectionOptions } from "./connection.js";
import { invalid } from "./errors.js";

export * from "./common.js";

export type ClientOptions = ConnectionOptions;

/** A connection to the HTTP port of one server. */
export class Client extends BaseClient {
  /** @param url The address of `azul serve --http-port`; the page's own origin by default. */
  constructor(url: string = location.origin, options: ClientOptions = {}) {
    if (!/^https?:\/\/\S+$/i.test(url)) {
      throw invalid(`${JSON.stringify(url)} is not a URL such as http://127.0.0.1:8080`);
    }
    const transport = createConnectTransport({
      baseUrl: url,
      useBinaryFormat: true,
      interceptors: [bearer(options.apiKey), ...(options.interceptors ?? [])],
    });
    super(new Connection(transport, url, false, options.retrySeconds));
  }
}
