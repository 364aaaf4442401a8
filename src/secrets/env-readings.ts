// Loaders of `.env` files differ on comments, quotes and escapes. The target may use any of them.
import { parseEnv } from "node:util";
import { parse as parseDotenv } from "dotenv";
import type { Variable } from "./pairs.js";

const BLANK = String.raw`[^\S\n]`;
const PYTHON_NAME = String.raw`(?:export${BLANK}+)?'?([^=#\s']+)'?`;
/** In single quotes, in double quotes, or bare. */
const PYTHON_VALUE = String.raw`'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|([^\n]*)`;
const PYTHON_LINE = new RegExp(
  `^${BLANK}*${PYTHON_NAME}${BLANK}*=${BLANK}*(?:${PYTHON_VALUE})`,
  "gms",
);
/** As in `${NAME}` and `${NAME:-otherwise}`. */
const PYTHON_REFERENCE = /\$\{(?<name>[^}:]*)(?::-(?<otherwise>[^}]*))?\}/g;
const PYTHON_CONTROLS: Record<string, string> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/**
 * In single quotes, in double quotes, after a backslash, or bare. A word is one or more of these.
 */
const SHELL_PART = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|([^\s'"\\;&|<>()]+)/gs;
const SHELL_COMMENT_OR_ASSIGNMENT = new RegExp(
  String.raw`(?<![^\s;])(?:#[^\n]*|([A-Za-z_]\w*)=((?:${SHELL_PART.source})+))`,
  "gs",
);
/** As in `\$`, `$NAME`, `${NAME}` and `${NAME:-otherwise}`. */
const SHELL_ESCAPE_OR_REFERENCE =
  /\\(?<escaped>[$`"\\\n])|\$(?:(?<name>[A-Za-z_]\w*|\d)|\{(?<braced>\w+)(?::?-(?<otherwise>[^}]*))?\})/g;

/** The variables that a value may refer to. */
type Known = Map<string, string | undefined>;

/** Every value that the package dotenv, Node itself, python-dotenv or a shell would read. */
export function variablesIn(text: string, inherited: NodeJS.ProcessEnv): Variable[] {
  const known = () => new Map(Object.entries(inherited));
  return [
    ...Object.entries(parseDotenv(text)),
    ...Object.entries(parseEnv(text) as Record<string, string>),
    ...asPythonReads(text, known()),
    ...asShellReads(text, known()),
  ];
}

function* asPythonReads(text: string, known: Known): Generator<Variable> {
  for (const [, name = "", inSingle, inDouble, bare = ""] of text.matchAll(PYTHON_LINE)) {
    const written = unquotedByPython(inSingle, inDouble, bare);
    const value = replaceByGroups(
      written,
      PYTHON_REFERENCE,
      ({ name: other = "", otherwise = "" }) => known.get(other) ?? otherwise,
    );
    known.set(name, value);
    yield [name, value];
  }
}

function unquotedByPython(
  inSingle: string | undefined,
  inDouble: string | undefined,
  bare: string,
): string {
  if (inSingle !== undefined) return inSingle.replace(/\\([\\'])/g, "$1");
  if (inDouble !== undefined) {
    const unescaped = (_: string, char: string) => PYTHON_CONTROLS[char] ?? char;
    return inDouble.replace(/\\([\\'"abfnrtv])/g, unescaped);
  }
  const withoutComment = bare.replace(/\s#.*/s, "");
  return withoutComment.trimEnd();
}

function* asShellReads(text: string, known: Known): Generator<Variable> {
  const expanded = (part: string) =>
    replaceByGroups(part, SHELL_ESCAPE_OR_REFERENCE, (groups) => {
      const { escaped, name, braced, otherwise = "" } = groups;
      if (escaped !== undefined) return unlessLineBreak(escaped);
      return known.get(name ?? braced ?? "") ?? otherwise;
    });
  for (const [, name, word = ""] of text.matchAll(SHELL_COMMENT_OR_ASSIGNMENT)) {
    if (name === undefined) continue;
    let value = "";
    for (const [, inSingle, inDouble, escaped, bare = ""] of word.matchAll(SHELL_PART)) {
      if (inSingle !== undefined) value += inSingle;
      else if (escaped !== undefined) value += unlessLineBreak(escaped);
      else value += expanded(inDouble ?? bare);
    }
    known.set(name, value);
    yield [name, value];
  }
}

/** A backslash at the end of a line joins it to the next. */
const unlessLineBreak = (escaped: string) => (escaped === "\n" ? "" : escaped);

type Groups = Record<string, string | undefined>;

function replaceByGroups(text: string, pattern: RegExp, replace: (groups: Groups) => string) {
  return text.replace(pattern, (...match: unknown[]) => replace(match.at(-1) as Groups));
}
