import { isArray, isObject, type JsonObject } from "../protocol/json.js";
import type { SchemaProblem } from "../protocol/schemas.js";

export interface Problem {
  /** A JSON pointer; empty for the file as a whole. */
  path: string;
  message: string;
}

/** An object of the file, and the JSON pointer to it. */
export interface Located {
  path: string;
  object: JsonObject;
}

export const UNRELEASED = "is newer than ecp-runtime 0.10.0, which refuses it";

/** A mistake that is made on every row must not bury the others. */
const MOST_ALIKE = 5;
const MOST_LISTED = 100;
const MOST_COUNTED = 1000;

/** Lists the first few of each message, and counts the rest. */
export class ProblemList {
  private readonly listed: Problem[] = [];
  private readonly counts = new Map<string, number>();
  private unlisted = 0;

  /**
   * `withPlace` gives the message with its line. Finding that can be slow, so it is asked only for
   * those listed.
   */
  add(path: string, message: string, withPlace = () => message): void {
    const alike = this.counts.get(message) ?? 0;
    if (alike >= MOST_ALIKE || this.listed.length >= MOST_LISTED) {
      this.unlisted++;
      return;
    }
    this.counts.set(message, alike + 1);
    this.listed.push({ path, message: withPlace() });
  }

  /** There is no use in looking for more. */
  get isFull(): boolean {
    return this.unlisted >= MOST_COUNTED;
  }

  toArray(): Problem[] {
    if (this.unlisted === 0) return this.listed;
    const count = this.isFull ? `at least ${MOST_COUNTED}` : this.unlisted;
    return [...this.listed, { path: "", message: `has ${count} more, which are not listed` }];
  }
}

export class Findings {
  readonly problems = new ProblemList();
  /**
   * These spoil only the grading, so the reference runtime still plays the manifest, and so does
   * --manifest.
   */
  readonly gradingProblems = new ProblemList();
  readonly warnings = new ProblemList();

  /** One wrong value can break several rules; the first says enough. */
  addOncePerPath(problems: Iterable<Problem>): void {
    const seen = new Set<string>();
    for (const { path, message } of problems) {
      if (!seen.has(path)) this.problems.add(path, message);
      if (this.problems.isFull) return;
      seen.add(path);
    }
  }
}

export function problemText({ path, message }: Problem): string {
  return path === "" ? `it ${message}` : `${path}: ${message}`;
}

export function fromSchema({ path, expected, actual }: SchemaProblem): Problem {
  return { path, message: actual === "missing" ? "is missing" : `${expected}, but is ${actual}` };
}

/** The objects in a member that should be a list. */
export function itemsOf({ path, object }: Located, key: string): Located[] {
  const list = object[key];
  if (!isArray(list)) return [];
  return list.flatMap((item, index) =>
    isObject(item) ? [{ path: `${path}/${key}/${index}`, object: item }] : [],
  );
}
