import { isLosslessNumber, parse, splitNumber } from "lossless-json";
import { isArray, isObject, preview, unlessThrown } from "../../protocol/json.js";

export interface Id {
  /** Equal for ids of the same JSON value. */
  key: string;
  /** As JSON, with a number spelled as it was written. */
  text: string;
  /**
   * `number` is one that a double may not carry unchanged: huge, or written with a fraction or an
   * exponent.
   */
  type: "string" | "integer" | "number" | "null" | "illegal";
}

/** The end of the name "id", which may be escaped, and a number that JSON.parse could change. */
const MAY_LOSE_DIGITS = /(?:d|\\u0064)"\s*:\s*-?(?:\d+[.eE]|\d{16})/;

/** The id of each item of a message, which is one value or an array of them. */
export function idsOf(text: string, value: unknown): (Id | undefined)[] {
  const exact = MAY_LOSE_DIGITS.test(text) ? parseExactly(text, value) : value;
  return (isArray(exact) ? exact : [exact]).map((item) =>
    isObject(item) && "id" in item ? toId(item.id) : undefined,
  );
}

/** The value with each number as it was written. */
export function parseExactly(text: string, fallback: unknown): unknown {
  // It refuses duplicate keys, and nesting deeper than the stack.
  return unlessThrown(() => parse(text)) ?? fallback;
}

function toId(id: unknown): Id {
  if (typeof id === "number") return numberId(String(id));
  if (isLosslessNumber(id)) return numberId(id.value);
  if (typeof id === "string") {
    const text = JSON.stringify(id);
    return { key: text, text, type: "string" };
  }
  const text = preview(id);
  return { key: text, text, type: id === null ? "null" : "illegal" };
}

function numberId(text: string): Id {
  const rounded = Number(text);
  if (Number.isSafeInteger(rounded) && String(rounded) === text) {
    return { key: text, text, type: "integer" };
  }
  const exactly = (number: string) => JSON.stringify(splitNumber(number));
  if (!/\d/.test(text)) return { key: text, text, type: "number" };
  const isWhole =
    Number.isSafeInteger(rounded) && (rounded === 0 || exactly(String(rounded)) === exactly(text));
  return { key: isWhole ? String(rounded) : exactly(text), text, type: "number" };
}
