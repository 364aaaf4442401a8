// Where PyYAML, the reference runtime's loader, differs from js-yaml: it follows YAML 1.1, and is strict about tabs.
import type { Listener } from "js-yaml";
import { isObject, preview, unicodeEscape } from "../protocol/json.js";
import type { Findings, ProblemList } from "./problem.js";

const REFUSED = "which the reference runtime cannot load";
const QUOTE_IT = `${REFUSED}; put the text in quotes`;
const TAB = ["a tab outside quotes", `${REFUSED}; use spaces, or put the text in quotes`] as const;
const UNPRINTABLE = /[^\t\n\x20-\x7e\xa0-\u2027\u202a-\ufffd\u{10000}-\u{10ffff}]/gu;
/** What comes before the text of a node: blanks, comments, an anchor and a tag. */
const LEAD = /(?:[ \t\n]+|#[^\n]*|[&!][^\s,[\]{}]*)*/y;

function note(list: ProblemList, text: string, at: number, what: string, advice: string): void {
  list.add("", what, () => {
    const lines = text.slice(0, at).split("\n");
    return `has ${what} at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}, ${advice}`;
  });
}

function checkCharacters(text: string, refusals: ProblemList, warnings: ProblemList): void {
  for (const { 0: char, index } of text.matchAll(UNPRINTABLE)) {
    const isBreak = "\x85\u2028\u2029".includes(char);
    const why = isBreak ? "which the reference runtime takes for a line break" : REFUSED;
    const advice = `${why}; delete it, or write it as shown, in double quotes`;
    note(
      isBreak ? warnings : refusals,
      text,
      index,
      `the character ${unicodeEscape(char)}`,
      advice,
    );
  }
}

/** The reference runtime loads a manifest in JSON as YAML too. Valid JSON stays valid, so these are only warnings. */
export function checkJsonAsYaml(text: string, { warnings }: Findings): void {
  checkCharacters(text, warnings, warnings);
  if (text.includes("\t")) note(warnings, text, text.indexOf("\t"), ...TAB);
}

/** Follows js-yaml through the text, since only a parser knows where a scalar begins and ends. */
export function pyYamlListener(text: string, { problems, warnings }: Findings): Listener {
  const nodes: { start: number; keys?: Set<unknown> }[] = [];
  const anchors = new Set<string>();
  let checkedTo = 0;
  const refuse = (at: number, what: string, advice: string) =>
    note(problems, text, at, what, advice);
  const warn = (at: number, what: string, advice: string) => note(warnings, text, at, what, advice);

  function checkBetweenScalars(end: number): void {
    for (const { 0: mark, index } of text
      .slice(checkedTo, end)
      .matchAll(/#[^\n]*|\t|[&*!][^\s,[\]{}]*/g)) {
      const at = checkedTo + index;
      if (mark === "\t") refuse(at, ...TAB);
      if (mark === "!") warn(at, "a lone !", "which YAML reads as a tag; put the text in quotes");
      if (!mark.startsWith("&")) continue;
      if (anchors.has(mark) || !/^&[\w-]+$/.test(mark))
        refuse(
          at,
          `the anchor ${mark}`,
          `${REFUSED}; give each its own name, of ASCII letters, digits, "-" and "_"`,
        );
      anchors.add(mark);
    }
  }

  function checkPlain(
    at: number,
    raw: string,
    value: unknown,
    isKey: boolean,
    isInFlow: boolean,
  ): void {
    if (raw.includes("\t")) refuse(at + raw.indexOf("\t"), ...TAB);
    if (isInFlow && /^:|\?/.test(raw))
      refuse(at, `${preview(raw, 60)} between brackets without quotes`, QUOTE_IT);
    const isNoDate =
      value instanceof Date && /^[\d-]+$/.test(raw) && !value.toISOString().startsWith(raw);
    if (!isKey && (raw === "=" || raw === "<<" || isNoDate))
      refuse(at, `${raw} without quotes`, QUOTE_IT);
    if (isKey && typeof value !== "string")
      warn(at, `the key ${raw}`, `which YAML reads as ${preview(value)}; put it in quotes`);
  }

  checkCharacters(text, problems, warnings);
  return (event, state) => {
    const { position, result } = state;
    LEAD.lastIndex = position;
    if (event === "open")
      return void nodes.push({ start: position + (LEAD.exec(text)?.[0].length ?? 0) });
    const [{ start } = { start: 0 }, parent] = [nodes.pop(), nodes.at(-1)];
    if (!parent) return checkBetweenScalars(text.length);
    const isKey = /^ *:/.test(text.slice(position, position + 80));
    // js-yaml turns any key into text, as in {{name}}.
    const hasOddKey = isObject(result) && "[object Object]" in result;
    if (hasOddKey || (isKey && state.kind !== "scalar" && text[start] !== "*"))
      refuse(start, "a key that is no text", QUOTE_IT);
    // js-yaml closes a scalar twice if it first tried it as a key.
    if (state.kind !== "scalar" || start < checkedTo) return;
    const raw = text.slice(start, position);
    const header = /^[|>][^\n]*/.exec(raw)?.[0];
    checkBetweenScalars(start + (header?.length ?? 0));
    checkedTo = position;
    if (isKey && raw !== "<<" && parent.keys?.has(result))
      warn(start, `the key ${preview(result, 60)} again`, "and its earlier value is lost");
    if (isKey) (parent.keys ??= new Set()).add(result);
    if (header !== undefined) {
      // js-yaml adds a line end to a file that has none, and so to the block that ends the file.
      const isAdded =
        position > text.length &&
        (/^.\d?\+/.test(header) ||
          /\n *[^ \n][^\n]*$/.test(raw) ||
          /(^|\n) +\n$/.test(String(result)));
      if (isAdded) state.result = String(result).replace(/\n$/, "");
    } else if (!/^["']/.test(raw)) {
      checkPlain(start, raw, result, isKey, /[[{]/.test(text.charAt(parent.start)));
    } else if (raw.startsWith('"') && /(?<!\\)(\\\\)*\\\n[ \t]*\n/.test(raw)) {
      warn(
        start,
        "an empty line after a backslash",
        "which the reference runtime sends as a line break; write \\n",
      );
    }
  };
}
