// Moves as text.

import { create } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { AzulError } from "./errors.js";
import { ErrorReason, type Move, MoveSchema } from "./v1.js";

/** Each color's letter, at the color's number. */
const LETTERS = "?BYRKW";

/** Reads notation such as `3R2`, `CKF`, `2@4` or `R>1`, in any letter case and ignoring spaces. */
export function parseMove(text: string): Move {
  const word = text.replace(/\s/g, "").toUpperCase();
  if (!/^([1-9C][BYRKW][1-5F]|[1-5]@[1-5]|[BYRKW]>[1-9])$/.test(word)) {
    const message = `${JSON.stringify(text.slice(0, 20))} is not a move such as 3R2, CKF, 2@4 or R>1`;
    throw new AzulError(ErrorReason.MALFORMED_MOVE, Code.InvalidArgument, message);
  }
  const [first, last] = [Number(word[0]), Number(word[2])];
  if (word[1] === "@") {
    return create(MoveSchema, { kind: { case: "place", value: { line: first, column: last } } });
  }
  if (word[1] === ">") {
    const color = LETTERS.indexOf(word.charAt(0));
    return create(MoveSchema, { kind: { case: "send", value: { color, factory: last } } });
  }
  return create(MoveSchema, {
    kind: {
      case: "take",
      value: {
        source:
          word[0] === "C" ? { case: "center", value: true } : { case: "factory", value: first },
        color: LETTERS.indexOf(word.charAt(1)),
        destination:
          word[2] === "F" ? { case: "floor", value: true } : { case: "line", value: last },
      },
    },
  });
}

/** Writes a move in notation. */
export function formatMove({ kind }: Move): string {
  if (kind.case === "place") return `${kind.value.line}@${kind.value.column}`;
  if (kind.case === "send") return `${LETTERS[kind.value.color] ?? "?"}>${kind.value.factory}`;
  const { source, color = 0, destination } = kind.value ?? {};
  const from = source?.case === "center" ? "C" : (source?.value ?? 0);
  const to = destination?.case === "floor" ? "F" : (destination?.value ?? 0);
  return `${from}${LETTERS[color] ?? "?"}${to}`;
}

/** A move from either of the forms that calls accept. */
export function toMove(move: Move | string): Move {
  return typeof move === "string" ? parseMove(move) : move;
}
