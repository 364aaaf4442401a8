import { hasPlantedWord, PLANTED_WORD } from "../../src/agent/case/messages.js";
import { isLoneCall, replyTo } from "../../src/agent/record/calls.js";
import type { AgentRecord, Reply } from "../../src/agent/record/record.js";
import { ecp, hardened, held, skip, type Verdict } from "../../src/core/check.js";
import { INITIALIZE, RESET, STEP, TEXT_FIELDS } from "../../src/protocol/ecp.js";
import { preview } from "../../src/protocol/json.js";
import { sum } from "../../src/protocol/lists.js";
import { memberIn } from "./complaints.js";
import { check, type Complaint, httpCheck, stepCheck, violatedAt } from "./judging.js";
import { rises, risesEvenly, tokensOf, turnCountsOf } from "./state-counts.js";
import { clearingsOver, probe, probeIn, repeatedIn, type Turn, TURNS } from "./state-probe.js";

const NO_PROBE = skip(
  "The agent did not give a result for each step of the conversation that tests this.",
);
const NOTHING_STEADY = skip(
  "Nothing of earlier steps was seen, but the agent's replies vary, and nothing steady in them shows that it forgets.",
);

export const stateChecks = [
  check({
    id: "state/reset-clears",
    method: RESET,
    rule: hardened(ecp("3.3"), "After a reset, replies show no trace of earlier steps."),
    fix: "In agent/reset, clear all that steps leave behind: the message history, the framework's memory, the turn count and collected logs. With ecp-sdk, that takes an @on_reset hook.",
    judge: forgetsAt(RESET),
    freshCases: probe,
  }),
  httpCheck({
    id: "state/initialize-clears",
    method: INITIALIZE,
    rule: hardened(
      ecp("6"),
      "Each scenario gets a fresh agent, so after a new initialize, replies show no trace of earlier steps.",
    ),
    fix: "In agent/initialize, clear all that agent/reset clears. Over HTTP one server plays every scenario, and the reference runtime never sends a reset.",
    judge: forgetsAt(INITIALIZE),
    freshCases: probe,
  }),
  stepCheck({
    id: "state/usage-per-step",
    rule: hardened(
      ecp("3.2"),
      "usage counts the tokens of its own step, and is not a running total.",
    ),
    fix: "Start the token counts from zero at each step, or subtract what they were before it. The runtime adds the steps up.",
    judge: countsOneStep,
    freshCases: probe,
  }),
];

function violated({ call }: Reply, seen: Omit<Complaint, "cause">): Verdict {
  return violatedAt(call.exchange.at, { cause: "kept-state", ...seen });
}

/** For a token count that rises through the probe. */
function keepsRising(
  turns: Turn[],
  name: string,
  at: Reply,
  clear: string,
  should: string,
  reading: string,
): Verdict {
  const counts = tokensOf(turns, name);
  const [expected, actual] = [`usage.${name} ${should}`, `${listed(counts, clear)}, ${reading}`];
  return violated(at, {
    expected,
    actual,
    offending: memberIn(at, name),
    isDifference: true,
  });
}

function hasPlanted({ exchanges }: AgentRecord): boolean {
  return exchanges.some(({ message }) => message.text.includes(PLANTED_WORD));
}

function showsWord({ members }: Reply): boolean {
  return hasPlantedWord(preview(members, Infinity));
}

function forgetsAt(clear: string): (record: AgentRecord) => Verdict[] {
  return (record) => {
    if (!hasPlanted(record)) return [];
    const leak = wordAfter(clear, record);
    if (leak) {
      const actual = `the word "${PLANTED_WORD}", which only an input before ${clear} had`;
      return [
        violated(leak, {
          expected: `nothing of the steps before ${clear}`,
          actual,
          offending: PLANTED_WORD,
        }),
      ];
    }
    const turns = probeIn(record);
    const length = TURNS + 2 * (clearingsOver(record.transport).indexOf(clear) + 1);
    if (!turns) return [];
    return [turns.length < length ? NO_PROBE : compare(turns.slice(0, length), clear)];
  };
}

/** The first reply that has the planted word, though no input has had it since `clear`. */
function wordAfter(clear: string, { calls }: AgentRecord): Reply | undefined {
  let word: "unknown" | "planted" | "cleared" = "unknown";
  for (const call of calls) {
    const reply = replyTo(call);
    if (hasPlantedWord(call.exchange.message.text)) word = "planted";
    else if (!reply || !isLoneCall(call)) continue;
    else if (call.method === clear && reply.result !== undefined && word === "planted")
      word = "cleared";
    else if (call.method === STEP && word === "cleared" && showsWord(reply)) return reply;
  }
  return undefined;
}

/** Compares the last two steps, each of which came after `clear`, with the first conversation. */
function compare(turns: Turn[], clear: string): Verdict {
  const [first, next, last] = [turns[0], turns.at(-2), turns.at(-1)];
  if (!first || !next || !last) return NO_PROBE;

  const turnCounts = turnCountsOf(turns).filter(({ counts }) =>
    risesEvenly(counts.slice(0, TURNS)),
  );
  const startsAgain = turnCounts.some(({ counts }) => (counts.at(-2) ?? 0) <= (counts[0] ?? 0));
  const goesOn = turnCounts.find(({ counts }) => risesEvenly(counts.slice(-3)));
  if (goesOn && !startsAgain) {
    return violated(next.reply, {
      expected: `the "${goesOn.label}" count in ${goesOn.field} to start again after ${clear}`,
      actual: listed(goesOn.counts, clear),
      offending: memberIn(next.reply, goesOn.field),
    });
  }

  const name = tokensOf(turns, "input_tokens").length > 0 ? "input_tokens" : "total_tokens";
  // The very first step is left out, since a prompt is billed in full before it is cached.
  const tokens = tokensOf(turns, name).slice(1);
  const growsWithHistory = rises(tokens.slice(0, TURNS - 1));
  const sinceCleared = turns.length > TURNS + 2 ? tokens.slice(-4, -2) : tokens.slice(-3, -2);
  const keepsGrowing =
    rises([Math.max(...sinceCleared), ...tokens.slice(-2)]) &&
    (tokens.at(-1) ?? 0) > (tokens[0] ?? 0);
  if (growsWithHistory && keepsGrowing && !runningTotalIn(turns)) {
    const reading = "so the history is kept, or the count is a running total";
    return keepsRising(turns, name, next.reply, clear, `to fall back after ${clear}`, reading);
  }

  const remembered = repeatedIn(turns).some(({ reply }) => showsWord(reply));
  const fellBack = growsWithHistory && (tokens.at(-1) ?? 0) < (tokens[1] ?? 0);
  const steady = TEXT_FIELDS.filter((field) => {
    const [text, ...others] = repeatedIn(turns).map(({ result }) => result[field]);
    return typeof text === "string" && text !== "" && others.every((other) => other === text);
  });
  const isAsFresh =
    steady.length > 0 && steady.every((field) => last.result[field] === first.result[field]);
  return remembered || startsAgain || fellBack || isAsFresh ? held : NOTHING_STEADY;
}

function countsOneStep(record: AgentRecord): Verdict[] {
  const turns = hasPlanted(record) ? probeIn(record)?.slice(0, TURNS + 2) : undefined;
  if (!turns) return [];
  const culprit = turns[TURNS - 1]?.reply;
  if (!culprit || turns.length < TURNS + 2) return [NO_PROBE];
  const name = runningTotalIn(turns);
  if (name)
    return [
      keepsRising(
        turns,
        name,
        culprit,
        RESET,
        "of one step only",
        "though the replies do not grow like that",
      ),
    ];
  const counts = ["output_tokens", "total_tokens", "input_tokens"]
    .map((name) => tokensOf(turns, name))
    .find(({ length }) => length > 0);
  if (!counts) return [skip("Token counts were never seen on every step of a conversation.")];
  if (!rises(counts.slice(0, TURNS))) return [held];
  return [
    skip(
      "The token counts rise with each step, as they may when the history is part of the prompt.",
    ),
  ];
}

/** The count that adds up over the steps, if one does. Not input_tokens, since a prompt rightly grows with the history. */
function runningTotalIn(turns: Turn[]): string | undefined {
  const input = tokensOf(turns, "input_tokens");
  const output = tokensOf(turns, "output_tokens");
  const total = tokensOf(turns, "total_tokens");
  const [firstOutput = 0, lastOutput = 0] = [output[0], output[TURNS - 1]];
  const addsUp =
    rises(output.slice(0, TURNS + 2)) ||
    (rises(output.slice(0, TURNS)) && lastOutput >= (TURNS / 2) * firstOutput);
  if (addsUp && !repliesGrowBy(turns, lastOutput - firstOutput)) return "output_tokens";

  if (input.length === 0 || output.length === 0) return undefined;
  const spent = sum([...input.slice(0, TURNS), ...output.slice(0, TURNS)]);
  const heldBefore = (total[0] ?? 0) - (input[0] ?? 0) - firstOutput;
  return rises(total.slice(0, TURNS)) && (total[TURNS - 1] ?? 0) - spent === heldBefore
    ? "total_tokens"
    : undefined;
}

/** Whether the replies themselves get longer, as when they quote the history, by enough to hold that many more tokens. */
function repliesGrowBy(turns: Turn[], tokens: number): boolean {
  const lengths = turns.map(
    ({ result }) => preview({ ...result, usage: undefined }, Infinity).length,
  );
  return (
    rises(repeatedIn(lengths)) && 2 * ((lengths[TURNS - 1] ?? 0) - (lengths[0] ?? 0)) >= tokens
  );
}

function listed(counts: number[], clear: string): string {
  const between =
    counts.length > TURNS + 2 ? `, then ${counts.slice(TURNS, -2).join(" and ")} after resets` : "";
  const [conversation, after] = [counts.slice(0, TURNS).join(", "), counts.slice(-2).join(" and ")];
  return `${conversation} in a conversation${between}, then ${after}, each right after ${clear}`;
}
