// The numbers in an agent's replies that may show what it remembers.
import { TEXT_FIELDS } from "../../src/protocol/ecp.js";
import { membersOf } from "../../src/protocol/json.js";
import type { Turn } from "./state-probe.js";

/** One token count of each step; empty unless all have it. */
export function tokensOf(turns: Turn[], name: string): number[] {
  const counts = turns.map(({ result: { usage } }) => membersOf(usage)[name]);
  return counts.every((count) => typeof count === "number") ? counts : [];
}

export function rises(numbers: number[]): boolean {
  return numbers.length > 1 && differencesOf(numbers).every((difference) => difference > 0);
}

export function risesEvenly(numbers: number[]): boolean {
  return rises(numbers) && new Set(differencesOf(numbers)).size === 1;
}

function differencesOf(numbers: number[]): number[] {
  return numbers.slice(1).map((number, index) => number - (numbers[index] ?? 0));
}

/** Not a part of a time, a fraction or an id. */
const NUMBER = String.raw`(?<![\w.-]|\d:)(?<number>\d{1,5})(?![.:-]?\w)`;
const LABELS = [
  // "Turn 3", "history_length=3"
  String.raw`\b(?<label>turns?|round|history|conversation|memory|messages|exchanges)[ _]?(?:len|length|size|count|number|so far)?["':=#(\s]{0,4}${NUMBER}`,
  // "3 earlier messages"
  String.raw`${NUMBER} (?:earlier |previous |prior )?(?<label>turn|message|exchange)s?\b(?![:=#\s]*\d)`,
].map((source) => new RegExp(source, "gi"));

/**
 * The numbers that the agent's text calls a turn, or the length of its history, step by step. Nothing but such a name
 * tells them from a ticket or request number, which need not start again.
 */
export function turnCountsOf(turns: Turn[]): { field: string; label: string; counts: number[] }[] {
  const found = new Map<string, { field: string; label: string; counts: number[] }>();
  for (const [index, { result }] of turns.entries()) {
    // Tool calls and logs are left out, since they may be numbered for the life of the process.
    for (const field of TEXT_FIELDS) {
      const text = result[field];
      if (typeof text !== "string") continue;
      for (const { groups } of LABELS.flatMap((pattern) => [...text.matchAll(pattern)])) {
        const label = groups?.label?.toLowerCase() ?? "";
        const series = found.get(`${field} ${label}`) ?? { field, label, counts: [] };
        if (series.counts.length === index) series.counts.push(Number(groups?.number));
        found.set(`${field} ${label}`, series);
      }
    }
  }
  return [...found.values()].filter(({ counts }) => counts.length === turns.length);
}
