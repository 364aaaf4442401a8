// Whether Python 3.11 can compile a pattern. JavaScript's own parser cannot tell: each accepts what
// the other refuses.

/**
 * The fewest and the most characters that a piece of a pattern matches. A look-behind needs the two
 * to be equal.
 */
interface Width {
  min: number;
  max: number;
}

const NOTHING: Width = { min: 0, max: 0 };
const ONE: Width = { min: 1, max: 1 };
const GLOBAL_FLAGS = /\(\?([aimsux]+)\)/y;
const COMMENT = /\(\?#(\\.|[^\\)])*\)/sy;
const VERBOSE_SPACE_OR_COMMENT = /[ \t-\r]|#(\\.|[^\\\n])*/sy;
const REPEAT = /([*+?])|\{(?!\})(\d*)(?:,(\d*))?\}/y;
const ANCHOR = /[$^]|\\[AbBZ]/y;
const CLASS = /\\[dDsSwW]/y;
const CONTROL_CODES: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };
const IDENTIFIER = /^[\p{XID_Start}_]\p{XID_Continue}*$/u;
/** Python's own parser runs out of stack at about this depth. */
const MAX_DEPTH = 500;

/** The first reason why it cannot, or undefined if it can. */
export function pythonRegexError(pattern: string): string | undefined {
  try {
    new PatternParser(pattern).parse();
    return undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return error.message;
    throw error;
  }
}

function refuse(reason: string): never {
  throw new SyntaxError(reason);
}

class PatternParser {
  private at = 0;
  private depth = 0;
  private verbose = false;
  /** The width of each group by its number less one, and undefined while it is open. */
  private readonly groups: (Width | undefined)[] = [];
  private readonly names = new Map<string, number>();
  private highestCondition = 0;

  constructor(private readonly pattern: string) {}

  parse(): void {
    for (;;) {
      const flags = this.takeAfterComments(GLOBAL_FLAGS)?.[1];
      if (flags === undefined) break;
      if (flags.includes("x")) this.verbose = true;
    }
    this.branches();
    if (this.at < this.pattern.length) refuse('a ")" has no "("');
    if (this.highestCondition > this.groups.length) {
      refuse(`there is no group ${this.highestCondition}`);
    }
  }

  /** Moves past the pattern, if it matches here. */
  private take(sticky: RegExp): RegExpExecArray | undefined {
    sticky.lastIndex = this.at;
    const match = sticky.exec(this.pattern) ?? undefined;
    if (match) this.at = sticky.lastIndex;
    return match;
  }

  private takeAfterComments(sticky: RegExp): RegExpExecArray | undefined {
    while (this.takeComment()) continue;
    return this.take(sticky);
  }

  private takeComment(): boolean {
    if (this.take(COMMENT)) return true;
    return this.verbose && this.take(VERBOSE_SPACE_OR_COMMENT) !== undefined;
  }

  private branches(): Width[] {
    const widths = [this.sequence()];
    while (this.take(/\|/y)) widths.push(this.sequence());
    return widths;
  }

  private sequence(): Width {
    let total = NOTHING;
    while (!this.takeAfterComments(/(?=[|)]|$)/y)) {
      const repeat = this.take(REPEAT);
      if (repeat) refuse(`"${repeat[0]}" has nothing to repeat`);
      const width = this.take(ANCHOR) ? NOTHING : this.repeated(this.atom());
      total = { min: total.min + width.min, max: total.max + width.max };
    }
    return total;
  }

  private repeated({ min, max }: Width): Width {
    const repeat = this.takeAfterComments(REPEAT);
    if (!repeat) return { min, max };
    // Whether it is lazy or possessive changes no width.
    this.take(/[?+]/y);
    const [text, sign, from = "", to = from] = repeat;
    const least = sign === "+" ? 1 : Number(from);
    const most = sign === "?" ? 1 : Number(to || Infinity);
    if (least > most) refuse(`${text} has its bounds the wrong way round`);
    // Zero times Infinity would be NaN.
    return { min: min * least, max: max === 0 || most === 0 ? 0 : max * most };
  }

  private atom(): Width {
    if (this.take(/\(/y)) return this.group();
    if (this.take(/\[\^?/y)) return this.characterSet();
    const number = this.take(/\\(?![0-7]{3})([1-9]\d?)/y)?.[1];
    if (number !== undefined) {
      return this.groups[Number(number) - 1] ?? refuse(`\\${number} follows no such group`);
    }
    this.character();
    return ONE;
  }

  private group(): Width {
    if (!this.take(/\?/y)) return this.capture();
    if (this.take(/[:>]/y)) return either(this.body());
    const look = this.take(/<?[=!]/y)?.[0];
    if (look !== undefined) {
      const { min, max } = either(this.body());
      if (look.startsWith("<") && min !== max) refuse("a look-behind must have a fixed width");
      return NOTHING;
    }
    const name = this.take(/P<([^>]*)>/y)?.[1];
    if (name !== undefined) return this.namedCapture(name);
    const earlier = this.take(/P=([^)]*)\)/y)?.[1];
    if (earlier !== undefined) return this.namedReference(earlier);
    const condition = this.take(/\(([^)]*)\)/y)?.[1];
    if (condition !== undefined) return this.conditional(condition);
    const flags = this.take(/([aimsux]*)(?:-([imsx]+))?:/y);
    if (flags) return this.withFlags(flags[1] ?? "", flags[2] ?? "");
    if (this.take(/[aimsux]+\)/y)) refuse("flags such as (?i) must come first");
    if (this.take(/</y)) refuse("a named group is written (?P<name>…)");
    return refuse(`no kind of group starts with "(?${this.pattern.slice(this.at, this.at + 2)}"`);
  }

  private body(): Width[] {
    this.depth++;
    if (this.depth > MAX_DEPTH) refuse("its groups are nested too deeply");
    const widths = this.branches();
    if (!this.take(/\)/y)) refuse('a "(" has no ")"');
    this.depth--;
    return widths;
  }

  private capture(): Width {
    const index = this.groups.push(undefined) - 1;
    const width = either(this.body());
    this.groups[index] = width;
    return width;
  }

  private namedCapture(name: string): Width {
    if (!IDENTIFIER.test(name)) refuse(`"${name}" cannot name a group`);
    if (this.names.has(name)) refuse(`two groups are named "${name}"`);
    this.names.set(name, this.groups.length + 1);
    return this.capture();
  }

  private namedReference(name: string): Width {
    const number = this.names.get(name);
    const width = number === undefined ? undefined : this.groups[number - 1];
    return width ?? refuse(`(?P=${name}) follows no such group`);
  }

  private conditional(group: string): Width {
    const number = /^\d+$/.test(group) ? Number(group) : this.names.get(group);
    if (!number) refuse(`there is no group "${group}"`);
    this.highestCondition = Math.max(this.highestCondition, number);
    const [yes = NOTHING, no = NOTHING, ...more] = this.body();
    if (more.length > 0) refuse("a conditional group has more than two branches");
    return either([yes, no]);
  }

  private withFlags(on: string, off: string): Width {
    const outside = this.verbose;
    this.verbose = (outside || on.includes("x")) && !off.includes("x");
    const width = either(this.body());
    this.verbose = outside;
    return width;
  }

  /** A "]" that comes first is a member of the set. */
  private characterSet(): Width {
    do {
      const start = this.at;
      const low = this.character();
      if (!this.take(/-(?!\])/y)) continue;
      const high = this.character();
      if (low === "class" || high === "class" || low > high) {
        refuse(`${this.pattern.slice(start, this.at)} is not a range`);
      }
    } while (!this.take(/\]/y));
    return ONE;
  }

  /** Its code point, which is NaN for a Unicode name: those are not looked up. */
  private character(): number | "class" {
    if (this.take(CLASS)) return "class";
    if (this.take(/\\N\{[^}]+\}/y)) return NaN;
    const hex = this.take(
      /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(0[\da-fA-F]|10)[\da-fA-F]{4})/y,
    )?.[0];
    if (hex !== undefined) return parseInt(hex.slice(2), 16);
    const octal = this.take(/\\(?![4-7][0-7]{2})([0-7]{1,3})/y)?.[1];
    if (octal !== undefined) return parseInt(octal, 8);
    const letter = this.take(/\\([\da-zA-Z]|$)/y)?.[1];
    if (letter !== undefined) {
      return CONTROL_CODES[letter] ?? refuse(`\\${letter} is not an escape`);
    }
    return this.take(/\\?(.)/suy)?.[1]?.codePointAt(0) ?? refuse('a "[" has no "]"');
  }
}

/** The width of a choice between these. */
function either(widths: Width[]): Width {
  return widths.reduce((a, b) => ({ min: Math.min(a.min, b.min), max: Math.max(a.max, b.max) }));
}
