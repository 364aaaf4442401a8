// Where PyYAML, the reference runtime's loader, differs from js-yaml: it follows YAML 1.1, and is
// strict about tabs.
import type { Listener, NodeState } from "js-yaml";
import { isObject, preview, unicodeEscape } from "../protocol/json.js";
import type { Findings, ProblemList } from "./problem.js";
import { markAsNoText } from "./yaml-keys.js";

/** Completes "has `what` at line 1, column 1, `advice`". */
interface Remark {
  what: string;
  advice: string;
}

const REFUSED = "which the reference runtime cannot load";
const QUOTE_IT = `${REFUSED}; put the text in quotes`;
const TAB: Remark = {
  what: "a tab outside quotes",
  advice: `${REFUSED}; use spaces, or put the text in quotes`,
};
const UNPRINTABLE = /[^\t\n\x20-\x7e\xa0-\u2027\u202a-\ufffd\u{10000}-\u{10ffff}]/gu;
const UNICODE_LINE_BREAKS = "\x85\u2028\u2029";
/** What comes before the text of a node: blanks, comments, an anchor and a tag. */
const BEFORE_NODE = /(?:[ \t\n]+|#[^\n]*|[&!][^\s,[\]{}]*)*/y;
/** A comment, a tab, an anchor, an alias or a tag. */
const MARK = /#[^\n]*|\t|[&*!][^\s,[\]{}]*/g;
/** How many blanks may stand between a key and the signs around it. */
const NEARBY = 80;
/** Python's `int` refuses more digits than this. */
const MOST_DIGITS = 4300;

function addAt(list: ProblemList, text: string, at: number, { what, advice }: Remark): void {
  list.add("", what, () => {
    const lines = text.slice(0, at).split("\n");
    const column = (lines.at(-1)?.length ?? 0) + 1;
    return `has ${what} at line ${lines.length}, column ${column}, ${advice}`;
  });
}

function checkCharacters(text: string, refusals: ProblemList, warnings: ProblemList): void {
  const fix = "delete it, or write it as shown, in double quotes";
  for (const { 0: char, index } of text.matchAll(UNPRINTABLE)) {
    const what = `the character ${unicodeEscape(char)}`;
    if (UNICODE_LINE_BREAKS.includes(char)) {
      const advice = `which the reference runtime takes for a line break; ${fix}`;
      addAt(warnings, text, index, { what, advice });
    } else {
      addAt(refusals, text, index, { what, advice: `${REFUSED}; ${fix}` });
    }
  }
}

/**
 * The reference runtime loads a manifest in JSON as YAML too. Valid JSON stays valid, so these are
 * only warnings.
 */
export function checkJsonAsYaml(text: string, { warnings }: Findings): void {
  checkCharacters(text, warnings, warnings);
  if (text.includes("\t")) addAt(warnings, text, text.indexOf("\t"), TAB);
}

/** Follows js-yaml through the text, since only a parser knows where a scalar begins and ends. */
export function pyYamlListener(text: string, findings: Findings): Listener {
  checkCharacters(text, findings.problems, findings.warnings);
  const checker = new NodeChecker(text, findings);
  return (event, state) => (event === "open" ? checker.open(state) : checker.close(state));
}

interface OpenNode {
  /** Where js-yaml began to look for it. */
  from: number;
  /** Where its own text begins. */
  start: number;
  /** The keys seen so far, if it is a mapping. */
  keys?: Set<unknown>;
}

interface Scalar {
  start: number;
  written: string;
  value: unknown;
  isKey: boolean;
}

class NodeChecker {
  private readonly openNodes: OpenNode[] = [];
  private readonly anchors = new Set<string>();
  private checkedTo = 0;

  constructor(
    private readonly text: string,
    private readonly findings: Findings,
  ) {}

  open({ position }: NodeState): void {
    BEFORE_NODE.lastIndex = position;
    const skipped = BEFORE_NODE.exec(this.text)?.[0].length ?? 0;
    this.openNodes.push({ from: position, start: position + skipped });
  }

  close(state: NodeState): void {
    const { text } = this;
    const { position, kind, result: value } = state;
    const node = this.openNodes.pop();
    const parent = this.openNodes.at(-1);
    if (!node || !parent) return this.checkBetweenScalars(text.length);

    const { start } = node;
    const written = text.slice(start, position);
    const isKey = this.isKey(node, position, parent);
    const isAlias = text[start] === "*";
    // js-yaml turns any key into text, as in {{name}}.
    const hasObjectAsKey = isObject(value) && "[object Object]" in value;
    if (hasObjectAsKey || (isKey && kind !== "scalar" && !isAlias)) {
      this.refuse(start, { what: "a key that is no text", advice: QUOTE_IT });
    } else if (isKey && isScalarButNoText(value)) {
      state.result = markAsNoText(written.trim());
    }
    // js-yaml closes a scalar twice if it first tried it as a key.
    if (kind !== "scalar" || start < this.checkedTo) return;

    const blockHeader = /^[|>][^\n]*/.exec(written)?.[0];
    this.checkBetweenScalars(start + (blockHeader?.length ?? 0));
    this.checkedTo = position;
    const scalar = { start, written, value, isKey };
    if (isKey) this.checkKeyIsNew(scalar, parent);
    if (blockHeader !== undefined) {
      if (position > text.length && endsInAddedLineEnd(scalar)) {
        state.result = String(value).replace(/\n$/, "");
      }
    } else if (written.startsWith('"')) {
      this.checkDoubleQuoted(scalar);
    } else if (!written.startsWith("'")) {
      this.checkUnquoted(scalar, parent);
    }
  }

  /** As in `a: 1`, and without a colon after it as in `? a` and `{a, b}`. */
  private isKey(node: OpenNode, end: number, parent: OpenNode): boolean {
    const { text } = this;
    if (/^ *:/.test(text.slice(end, end + NEARBY))) return true;
    // js-yaml opens a node inside another at the same place when it tries it as a key.
    const { from } = parent.start === node.start ? parent : node;
    if (text[from - 1] === "?") return true;
    const before = text.slice(Math.max(parent.start, from - NEARBY), from);
    return text[parent.start] === "{" && /[{,]\s*$/.test(before);
  }

  private checkBetweenScalars(end: number): void {
    for (const { 0: mark, index } of this.text.slice(this.checkedTo, end).matchAll(MARK)) {
      const at = this.checkedTo + index;
      if (mark === "\t") this.refuse(at, TAB);
      if (mark === "!") {
        const advice = "which YAML reads as a tag; put the text in quotes";
        this.warn(at, { what: "a lone !", advice });
      }
      if (mark.startsWith("&")) this.checkAnchor(at, mark);
    }
  }

  private checkAnchor(at: number, anchor: string): void {
    if (this.anchors.has(anchor) || !/^&[\w-]+$/.test(anchor)) {
      const advice = `${REFUSED}; give each its own name, of ASCII letters, digits, "-" and "_"`;
      this.refuse(at, { what: `the anchor ${anchor}`, advice });
    }
    this.anchors.add(anchor);
  }

  private checkKeyIsNew({ start, written, value }: Scalar, mapping: OpenNode): void {
    mapping.keys ??= new Set();
    if (written !== "<<" && mapping.keys.has(value)) {
      const what = `the key ${preview(value, 60)} again`;
      this.warn(start, { what, advice: "and its earlier value is lost" });
    }
    mapping.keys.add(value);
  }

  private checkDoubleQuoted({ start, written }: Scalar): void {
    if (!/(?<!\\)(\\\\)*\\\n[ \t]*\n/.test(written)) return;
    this.warn(start, {
      what: "an empty line after a backslash",
      advice: "which the reference runtime sends as a line break; write \\n",
    });
  }

  private checkUnquoted({ start, written, value, isKey }: Scalar, parent: OpenNode): void {
    if (written.includes("\t")) this.refuse(start + written.indexOf("\t"), TAB);
    const isBetweenBrackets = /[[{]/.test(this.text.charAt(parent.start));
    if (isBetweenBrackets && /^:|\?/.test(written)) {
      const what = `${preview(written, 60)} between brackets without quotes`;
      this.refuse(start, { what, advice: QUOTE_IT });
    }
    const isImpossibleDate =
      value instanceof Date && /^[\d-]+$/.test(written) && !value.toISOString().startsWith(written);
    if (isImpossibleDate || (!isKey && (written === "=" || written === "<<"))) {
      this.refuse(start, { what: `${written} without quotes`, advice: QUOTE_IT });
    }
    const isWholeNumber = typeof value === "number" && /^[-+]?[1-9][\d_]*$/.test(written);
    if (isWholeNumber && written.replace(/\D/g, "").length > MOST_DIGITS) {
      this.refuse(start, { what: `a number of more than ${MOST_DIGITS} digits`, advice: QUOTE_IT });
    }
    if (isKey && typeof value !== "string") {
      const advice = `which YAML reads as ${preview(value)}; put it in quotes`;
      this.warn(start, { what: `the key ${written}`, advice });
    }
  }

  private refuse(at: number, remark: Remark): void {
    addAt(this.findings.problems, this.text, at, remark);
  }

  private warn(at: number, remark: Remark): void {
    addAt(this.findings.warnings, this.text, at, remark);
  }
}

function isScalarButNoText(value: unknown): boolean {
  return value === null || value instanceof Date || ["number", "boolean"].includes(typeof value);
}

/**
 * js-yaml adds a line end to a file that has none. Says whether the block that ends the file has
 * kept it.
 */
function endsInAddedLineEnd({ written, value }: Scalar): boolean {
  const keepsLineEnds = /^.\d?\+/.test(written);
  const lastLineHasText = /\n *[^ \n][^\n]*$/.test(written);
  const lastLineIsSpaces = /(^|\n) +\n$/.test(String(value));
  return keepsLineEnds || lastLineHasText || lastLineIsSpaces;
}
