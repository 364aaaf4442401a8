// What the planted words in an agent's replies show.
import { plantedWordsIn } from "../../src/agent/case/planted-words.js";
import { isLoneCall, replyTo } from "../../src/agent/record/calls.js";
import type { AgentRecord, Reply } from "../../src/agent/record/record.js";
import { held, skip, type Verdict } from "../../src/core/check.js";
import { STEP } from "../../src/protocol/ecp.js";
import { preview } from "../../src/protocol/json.js";
import { memberIn } from "./complaints.js";
import { violatedAt } from "./judging.js";
import { NO_PROBE, probeIn, type Turn, TURNS, WORD_OF_TURN } from "./state-probe.js";

const NOT_QUOTED = skip(
  "The agent's public_output did not repeat the word of its step, so nothing shows which input it answers.",
);

const wordsAnywhereIn = ({ members }: Reply) => plantedWordsIn(preview(members, Infinity));

const wordsSaidIn = ({ result: { public_output: text } }: Turn) =>
  typeof text === "string" ? plantedWordsIn(text) : [];

/** The first reply that has a planted word, though no input has had that word since `clear`. */
export function wordKeptAfter(clear: string, { calls }: AgentRecord): Verdict | undefined {
  const planted = new Set<string>();
  const cleared = new Set<string>();
  for (const call of calls) {
    for (const word of plantedWordsIn(call.exchange.message.text)) {
      planted.add(word);
      cleared.delete(word);
    }
    const reply = replyTo(call);
    if (planted.size === 0 || !reply || !isLoneCall(call)) continue;
    if (call.method === clear && reply.result !== undefined) {
      for (const word of planted) cleared.add(word);
    }
    if (call.method !== STEP) continue;
    const kept = wordsAnywhereIn(reply).find((word) => cleared.has(word));
    if (kept === undefined) continue;
    return violatedAt(call.exchange.at, {
      cause: "kept-state",
      expected: `nothing of the steps before ${clear}`,
      actual: `the word "${kept}", which only an input before ${clear} had`,
      offending: kept,
    });
  }
  return undefined;
}

/** Whether a reply in the probe's conversation has a word that only an earlier input had. */
export function remembersWords(turns: Turn[]): boolean {
  return turns
    .slice(1, TURNS)
    .some(({ reply }, before) => wordsAnywhereIn(reply).includes(WORD_OF_TURN[before] ?? ""));
}

/** An agent is late if every reply says the word of the step before, and none says its own. */
export function answersOwnStep(record: AgentRecord): Verdict[] {
  const turns = probeIn(record)?.slice(0, TURNS);
  if (!turns) return [];
  const last = turns[TURNS - 1]?.reply;
  if (!last) return [NO_PROBE];

  const saysWordOf = (turn: Turn, step: number) =>
    wordsSaidIn(turn).includes(WORD_OF_TURN[step] ?? "");
  // From the third step on, a reply can have its own word from an earlier input.
  if (turns.slice(0, 2).some(saysWordOf)) return [held];
  const saysPreviousWords = turns.slice(1).every((turn, before) => saysWordOf(turn, before));
  if (!saysPreviousWords || turns.some(saysWordOf)) return [NOT_QUOTED];
  const [previous, own] = WORD_OF_TURN.slice(-2);
  return [
    violatedAt(last.call.exchange.at, {
      cause: "kept-state",
      expected: `an answer to this step, whose word is "${own}"`,
      actual: `"${previous}", the word of the step before. ${TURNS - 1} replies in a row were late like that`,
      offending: memberIn(last, "public_output"),
      isDifference: true,
    }),
  ];
}
