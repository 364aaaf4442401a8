import fc from "fast-check";
import { isArray, isObject } from "../../protocol/json.js";

/** JSON text that is written as it stands. */
export class Verbatim {
  constructor(readonly text: string) {}
}

export const verbatim = (...texts: string[]): fc.Arbitrary<Verbatim> =>
  fc.constantFrom(...texts.map((text) => new Verbatim(text)));

/** One of the many ways to write the same JSON. */
export interface Spelling {
  comma: string;
  colon: string;
  /** Inside brackets, and around the whole. */
  padding: string;
  escape: keyof typeof ESCAPED;
  upperHex: boolean;
  /** Members are rotated by half this many places, and reversed if it is odd. */
  order: number;
}

const ESCAPED = {
  none: undefined,
  nonAscii: /[^ -~]/g,
  slashes: /\//g,
  vowels: /[aeiou.]/g,
  all: /[^]/g,
};

export const PLAIN: Spelling = {
  comma: ",",
  colon: ":",
  padding: "",
  escape: "none",
  upperHex: false,
  order: 0,
};

export function spelling(gaps: string[]): fc.Arbitrary<Spelling> {
  const gap = fc.constantFrom("", ...gaps);
  const around = (token: string) =>
    fc.tuple(gap, gap).map(([before, after]) => before + token + after);
  const escape = fc.constantFrom(...(Object.keys(ESCAPED) as Spelling["escape"][]));
  const order = fc.nat(7);
  return fc.oneof(
    fc.constant({ ...PLAIN, comma: ", ", colon: ": ", escape: "nonAscii" } as const),
    order.map((order) => ({ ...PLAIN, order })),
    fc.tuple(escape, fc.boolean()).map(([escape, upperHex]) => ({ ...PLAIN, escape, upperHex })),
    fc.record({
      comma: around(","),
      colon: around(":"),
      padding: gap,
      escape,
      upperHex: fc.boolean(),
      order,
    }),
  );
}

export function spell(value: unknown, style: Spelling): string {
  return style.padding + write(value, style) + style.padding;
}

function write(value: unknown, style: Spelling): string {
  const { comma, colon, padding, order } = style;
  if (value instanceof Verbatim) return value.text;
  if (typeof value === "string") return quote(value, style);
  if (isArray(value)) {
    return `[${padding}${value.map((item) => write(item, style)).join(comma)}${padding}]`;
  }
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  const texts = members.map(([name, member]) => quote(name, style) + colon + write(member, style));
  const start = Math.floor(order / 2) % Math.max(1, texts.length);
  const rotated = [...texts.slice(start), ...texts.slice(0, start)];
  if (order % 2 === 1) rotated.reverse();
  return `{${padding}${rotated.join(comma)}${padding}}`;
}

function quote(text: string, { escape, upperHex }: Spelling): string {
  const pattern = ESCAPED[escape];
  if (!pattern) return JSON.stringify(text);
  const escaped = (char: string) => {
    const hex = char.charCodeAt(0).toString(16).padStart(4, "0");
    return escape === "slashes" ? "\\/" : `\\u${upperHex ? hex.toUpperCase() : hex}`;
  };
  // What JSON.stringify has escaped already is left alone.
  const escapeRun = (run: string) => (run.startsWith("\\") ? run : run.replace(pattern, escaped));
  const body = JSON.stringify(text).slice(1, -1);
  return `"${body.replace(/\\u....|\\.|[^\\]+/gs, escapeRun)}"`;
}
