// The numbers in an agent's replies that may show what it remembers.
import { TEXT_FIELDS } from "../../src/protocol/ecp.js";
import { membersOf } from "../../src/protocol/json.js";
import { type Turn, TURNS } from "./state-probe.js";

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

/** A count for each step of the probe, of which the last two each came after `clear`. */
export function describeCounts(counts: number[], clear: string): string {
  const parts = [`${counts.slice(0, TURNS).join(", ")} in a conversation`];
  const between = counts.slice(TURNS, -2);
  if (between.length > 0) parts.push(`${between.join(" and ")} after resets`);
  parts.push(`${counts.slice(-2).join(" and ")}, each right after ${clear}`);
  return parts.join(", then ");
}

/** Not a part of a time, a fraction or an id. */
const NUMBER = String.raw`(?<![\w.-]|\d:)(?<number>\d{1,5})(?![.:-]?\w)`;
const LABELS = [
  // "Turn 3", "history_length=3"
  String.raw`\b(?<label>turns?|round|history|conversation|memory|messages|exchanges)[ _]?(?:len|length|size|count|number|so far)?["':=#(\s]{0,4}${NUMBER}`,
  // "3 earlier messages"
  String.raw`${NUMBER} (?:earlier |previous |prior )?(?<label>turn|message|exchange)s?\b(?![:=#\s]*\d)`,
].map((source) => new RegExp(source, "gi"));

/** A number under one label in one field, step by step. */
interface Series {
  field: string;
  label: string;
  counts: number[];
}

/**
 * The numbers that the agent's text calls a turn, or the length of its history. Nothing but such a
 * name tells them from a ticket or request number, which need not start again. Tool calls are left
 * out, since they may be numbered for the life of the process.
 */
export function turnCountsOf(turns: Turn[]): Series[] {
  return TEXT_FIELDS.flatMap((field) => {
    const numbers = turns.map(({ result }) => labelledNumbersIn(result[field]));
    const labels = [...(numbers[0]?.keys() ?? [])];
    return labels
      .map((label) => ({ field, label, counts: numbers.flatMap((each) => each.get(label) ?? []) }))
      .filter(({ counts }) => counts.length === turns.length);
  });
}

/** The first number under each label. */
function labelledNumbersIn(text: unknown): Map<string, number> {
  const numbers = new Map<string, number>();
  if (typeof text !== "string") return numbers;
  for (const { groups } of LABELS.flatMap((pattern) => [...text.matchAll(pattern)])) {
    const label = groups?.label?.toLowerCase() ?? "";
    if (!numbers.has(label)) numbers.set(label, Number(groups?.number));
  }
  return numbers;
}
