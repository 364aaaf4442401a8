import { isLosslessNumber, LosslessNumber, parse } from "lossless-json";

export type JsonObject = Record<string, unknown>;

export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

const utf8 = new TextDecoder("utf-8", { fatal: true });

export function isObject(value: unknown): value is JsonObject {
  return (
    typeof value === "object" && value !== null && !Array.isArray(value) && !isLosslessNumber(value)
  );
}

/** Throws on invalid UTF-8, on invalid JSON, and on nesting that would overflow the stack. */
export function parseJson(bytes: Uint8Array): unknown {
  return parse(utf8.decode(bytes), null, {
    parseNumber,
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

/**
 * A number that a double would alter keeps its digits, so that an id such as 9007199254740993 comes
 * back the same.
 */
function parseNumber(digits: string): number | LosslessNumber {
  const number = Number(digits);
  return String(number) === digits ? number : new LosslessNumber(digits);
}
