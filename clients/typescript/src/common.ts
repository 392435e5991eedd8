// What the entry points for Node and for browsers both export.

export { Code, type Interceptor } from "@connectrpc/connect";
export type { BaseClient, JoinOptions, MatchSettings, WatchOptions } from "./client.js";
export type { CallOptions } from "./connection.js";
export { AzulError } from "./errors.js";
export { toJson } from "./json.js";
export type { FeedOptions, Reassignment } from "./managing.js";
export { formatMove, parseMove } from "./notation.js";
export { type Bot, type NotedMove, type NotingBot, Seat, type WaitOptions } from "./seat.js";
export * from "./v1.js";
