// Whether an agent forgets at a reset, or at a new initialize.
import type { AgentRecord } from "../../src/agent/record/record.js";
import { held, skip, type Verdict } from "../../src/core/check.js";
import { TEXT_FIELDS } from "../../src/protocol/ecp.js";
import { memberIn } from "./complaints.js";
import { violatedAt } from "./judging.js";
import { describeCounts, rises, risesEvenly, tokensOf, turnCountsOf } from "./state-counts.js";
import { clearingsOver, NO_PROBE, probeIn, type Turn, TURNS } from "./state-probe.js";
import { runningTotalIn } from "./state-usage.js";
import { remembersWords, wordKeptAfter } from "./state-words.js";

const NOTHING_STEADY = skip(
  "Nothing of earlier steps was seen, but the agent's replies vary, and nothing steady in them shows that it forgets.",
);

export function forgetsAt(clear: string): (record: AgentRecord) => Verdict[] {
  return (record) => {
    const keptWord = wordKeptAfter(clear, record);
    if (keptWord) return [keptWord];
    const turns = probeIn(record);
    if (!turns) return [];
    const length = TURNS + 2 * (clearingsOver(record.transport).indexOf(clear) + 1);
    return [turns.length < length ? NO_PROBE : compare(turns.slice(0, length), clear)];
  };
}

/** Compares the last two steps, each of which came after `clear`, with the first conversation. */
function compare(turns: Turn[], clear: string): Verdict {
  const verdicts = [judgeTurnCounts(turns, clear), judgePromptTokens(turns, clear)];
  const violation = verdicts.find((verdict) => verdict?.kind === "violated");
  if (violation) return violation;
  const isSeenToForget =
    verdicts.includes(held) || remembersWords(turns) || repeatsFirstReply(turns);
  return isSeenToForget ? held : NOTHING_STEADY;
}

function judgeTurnCounts(turns: Turn[], clear: string): Verdict | undefined {
  const series = turnCountsOf(turns).filter(({ counts }) => risesEvenly(counts.slice(0, TURNS)));
  const startsAgain = series.some(({ counts }) => (counts.at(-2) ?? 0) <= (counts[0] ?? 0));
  if (startsAgain) return held;
  const goesOn = series.find(({ counts }) => risesEvenly(counts.slice(-3)));
  const reply = turns.at(-2)?.reply;
  if (!goesOn || !reply) return undefined;
  return violatedAt(reply.call.exchange.at, {
    cause: "kept-state",
    expected: `the "${goesOn.label}" count in ${goesOn.field} to start again after ${clear}`,
    actual: describeCounts(goesOn.counts, clear),
    offending: memberIn(reply, goesOn.field),
  });
}

function judgePromptTokens(turns: Turn[], clear: string): Verdict | undefined {
  const name = tokensOf(turns, "input_tokens").length > 0 ? "input_tokens" : "total_tokens";
  const counts = tokensOf(turns, name);
  // The very first step is left out, since a prompt is billed in full before it is cached.
  const conversation = counts.slice(1, TURNS);
  const reply = turns.at(-2)?.reply;
  if (!rises(conversation) || !reply) return undefined;

  const [second = 0, third = 0] = conversation;
  const last = counts.at(-1) ?? 0;
  // Before an initialize come the two steps that followed resets, and either may be the larger.
  const beforeClearing = counts.slice(TURNS, -2);
  const before = Math.max(...(beforeClearing.length > 0 ? beforeClearing : conversation));
  const keepsGrowing = rises([before, ...counts.slice(-2)]) && last > second;
  if (!keepsGrowing || runningTotalIn(turns)) return last < third ? held : undefined;
  return violatedAt(reply.call.exchange.at, {
    cause: "kept-state",
    expected: `usage.${name} to fall back after ${clear}`,
    actual: `${describeCounts(counts, clear)}, so the history is kept, or the count is a running total`,
    offending: memberIn(reply, name),
    isDifference: true,
  });
}

/** Whether each text that depends on the input alone is at the last step as it was at the first. */
function repeatsFirstReply(turns: Turn[]): boolean {
  const steady = TEXT_FIELDS.map((field) => turns.map(({ result }) => result[field])).filter(
    isSteadyText,
  );
  return steady.length > 0 && steady.every((texts) => texts.at(-1) === texts[0]);
}

/** The second step has the input of the fourth, and the third that of the fifth. */
function isSteadyText([, second, third, fourth, fifth]: unknown[]): boolean {
  return typeof second === "string" && second !== "" && second === fourth && third === fifth;
}
