// Streams on WebSockets, of which a page may have many, and which go both ways.

import { create, fromJsonString, toJsonString } from "@bufbuild/protobuf";
import {
  Code,
  ConnectError,
  createContextValues,
  type Interceptor,
  type StreamRequest,
  type StreamResponse,
  type Transport,
} from "@connectrpc/connect";
import { AzulError, reasonNamed } from "./errors.js";

/** The server sends a heartbeat well within this time. */
const LONGEST_SILENCE_MS = 60_000;

export function onWebSockets(baseUrl: string, interceptors: Interceptor[]): Transport["stream"] {
  type Call = Parameters<Interceptor>[0];
  const open: Call = async (request) => {
    const { service, method } = request as StreamRequest;
    const [header, trailer] = [new Headers(), new Headers()];
    const message = converse(request as StreamRequest);
    return { stream: true, service, method, header, trailer, message };
  };
  const call = interceptors.reduceRight((next, intercept) => intercept(next), open);

  return async (method, signal, timeoutMs, header, input, contextValues) => {
    async function* message() {
      for await (const fields of input) yield create(method.input, fields);
    }
    const limits = [signal, timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined];
    const response = await call({
      stream: true,
      service: method.parent,
      method,
      requestMethod: "GET",
      url: `${baseUrl.replace(/\/$/, "")}/${method.parent.typeName}/${method.name}`,
      header: new Headers(header),
      signal: AbortSignal.any(limits.filter((limit) => limit !== undefined)),
      contextValues: contextValues ?? createContextValues(),
      message: message(),
    });
    return response as StreamResponse<typeof method.input, typeof method.output>;
  };
}

async function* converse({ url, header, method, signal, message }: StreamRequest) {
  const socket = new WebSocket(url.replace(/^http/i, "ws"), subprotocols(header));
  const heard: string[] = [];
  let ending: { error?: unknown } | undefined;
  let wake = () => {};
  let silence: ReturnType<typeof setTimeout> | undefined;
  const end = (error?: unknown) => {
    ending ??= { error };
    wake();
  };
  const listen = () => {
    clearTimeout(silence);
    silence = setTimeout(end, LONGEST_SILENCE_MS, lost("the server has gone silent"));
  };
  const send = async () => {
    for await (const each of message) socket.send(toJsonString(method.input, each));
  };
  socket.onopen = () => send().catch(end);
  socket.onclose = (event) => end(failureOf(event));
  socket.onmessage = ({ data }) => {
    listen();
    if (data !== "{}") heard.push(data); // that is a heartbeat
    wake();
  };
  signal.addEventListener("abort", () => {
    socket.close();
    end();
  });
  listen();
  try {
    for (;;) {
      if (signal.aborted) throw ConnectError.from(signal.reason, Code.Canceled);
      const text = heard.shift();
      if (text) yield fromJsonString(method.output, text, { ignoreUnknownFields: true });
      else if (ending?.error) throw ending.error;
      else if (ending) return;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    clearTimeout(silence);
    socket.close();
  }
}

/** A page can set no header, so the key is offered as a subprotocol, in base64url. */
function subprotocols(header: Headers): string[] {
  const key = header.get("authorization")?.replace(/^bearer /i, "");
  if (!key) return ["azul"];
  const encoded = btoa(key).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return ["azul", `bearer.${encoded}`];
}

/** A refusal closes the socket with 4000 plus its gRPC code, and with `REASON: sentence`. */
function failureOf({ code, reason }: CloseEvent): Error | undefined {
  if (code === 1000) return undefined;
  if (code < 4000) return lost(`the WebSocket closed with the code ${code}`);
  const [name, ...sentence] = reason.split(": ");
  return new AzulError(reasonNamed(name), code - 4000, sentence.join(": "));
}

function lost(message: string): Error {
  return new ConnectError(message, Code.Unavailable);
}
