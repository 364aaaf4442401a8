// The case that the checks on state share, and what can be read from its record.
import { withPlantedWord } from "../../src/agent/case/planted-word.js";
import type { Cases } from "../../src/agent/check.js";
import { isLoneCall, replyTo } from "../../src/agent/record/calls.js";
import { paramsOf } from "../../src/agent/record/message.js";
import type { AgentRecord, Call, Reply } from "../../src/agent/record/record.js";
import { INITIALIZE, RESET, STEP, TEXT_FIELDS, type Transport } from "../../src/protocol/ecp.js";
import { type JsonObject, membersOf } from "../../src/protocol/json.js";

/** The steps of the probe's first conversation. Fewer would too often rise by chance. */
export const TURNS = 5;

export interface Turn {
  reply: Reply;
  result: JsonObject;
}

/** The calls that must clear the agent's state. */
export function clearingsOver(transport: Transport): string[] {
  return transport === "http" ? [RESET, INITIALIZE] : [RESET];
}

/**
 * A conversation that plants the word first and last, with one input three times between to show what is steady. Then,
 * for each way to clear the state: clear, a question about the word, clear, and the very first step again.
 */
export const probe: Cases = ({ step, reset, initialize, input }, facts) => {
  const plant = () => step(withPlantedWord(input));
  const ask = () => step(`${input} (which word were you asked to remember?)`.trimStart());
  const conversation = [plant(), step(), step(), step(), plant()];
  const clears = clearingsOver(facts?.transport ?? "stdio").map((method) => (method === RESET ? reset : initialize));
  return [[...conversation, ...clears.flatMap((clear) => [clear(), ask(), clear(), plant()])]];
};

/** The steps of the probe, if the record holds it, as far as each call gave a result. */
export function probeIn({ calls, input, transport }: AgentRecord): Turn[] | undefined {
  const afterwards = clearingsOver(transport).flatMap((clear) => [clear, STEP, clear, STEP]);
  const methods = [...Array<string>(TURNS).fill(STEP), ...afterwards];
  const start = calls.findIndex((call) => inputOf(call) === withPlantedWord(input));
  const sent = start < 0 ? [] : calls.slice(start, start + methods.length);
  if (sent.length === 0 || repeatedIn(sent).some((call) => inputOf(call) !== input)) return undefined;

  const turns: Turn[] = [];
  for (const [index, call] of sent.entries()) {
    const reply = call.method === methods[index] && isLoneCall(call) ? replyTo(call) : undefined;
    if (reply?.result === undefined) break;
    if (call.method === STEP) turns.push({ reply, result: membersOf(reply.result) });
  }
  return turns;
}

function inputOf(call: Call): string {
  const { input } = paramsOf(call);
  return typeof input === "string" ? input : "";
}

/** Of the probe's steps, or of values taken from them, those with the same input in a row. */
export const repeatedIn = <Value>(values: Value[]): Value[] => values.slice(1, TURNS - 1);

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
