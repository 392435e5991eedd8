// Messages as JSON.

import {
  createRegistry,
  type DescMessage,
  isMessage,
  type JsonValue,
  toJson as messageToJson,
  type Registry,
} from "@bufbuild/protobuf";
import { TimestampSchema } from "@bufbuild/protobuf/wkt";
import * as v1 from "./v1.js";

let registry: Registry | undefined;

/**
 * Any of the API's messages, or a list or an object that holds some, as the server writes them in
 * JSON. `JSON.stringify` takes the result, while it throws on a message's 64-bit numbers.
 */
export function toJson(value: unknown): JsonValue {
  if (isMessage(value)) {
    const files = () => Object.values(v1).filter((each) => "kind" in each && each.kind === "file");
    registry ??= createRegistry(TimestampSchema, ...files());
    const schema = registry.getMessage(value.$typeName) as DescMessage;
    return messageToJson(schema, value, { alwaysEmitImplicit: true });
  }
  if (Array.isArray(value)) return value.map(toJson);
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return value as JsonValue;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, toJson(each)]));
}
