// What the entry points for Node and for browsers both export.

export { Code } from "@connectrpc/connect";
export type { BaseClient, JoinOptions, MatchSettings } from "./client.js";
export type { CallOptions } from "./connection.js";
export { AzulError } from "./errors.js";
export { formatMove, parseMove } from "./notation.js";
export { type Bot, Seat } from "./seat.js";
export * from "./v1.js";
