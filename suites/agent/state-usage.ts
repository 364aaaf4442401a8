// Whether the token counts in the probe are those of one step, or a running total.
import type { AgentRecord } from "../../src/agent/record/record.js";
import { held, skip, type Verdict } from "../../src/core/check.js";
import { RESET } from "../../src/protocol/ecp.js";
import { preview } from "../../src/protocol/json.js";
import { sum } from "../../src/protocol/lists.js";
import { memberIn } from "./complaints.js";
import { violatedAt } from "./judging.js";
import { describeCounts, rises, tokensOf } from "./state-counts.js";
import { NO_PROBE, probeIn, type Turn, TURNS } from "./state-probe.js";

const NO_COUNTS = skip("Token counts were never seen on every step of a conversation.");
const RISES_WITH_HISTORY = skip(
  "The token counts rise with each step, as they may when the history is part of the prompt.",
);
/** The conversation, and the two steps that each follow a reset. */
const JUDGED_TURNS = TURNS + 2;

export function countsOneStep(record: AgentRecord): Verdict[] {
  const turns = probeIn(record)?.slice(0, JUDGED_TURNS);
  if (!turns) return [];
  const last = turns[TURNS - 1]?.reply;
  if (!last || turns.length < JUDGED_TURNS) return [NO_PROBE];

  const name = runningTotalIn(turns);
  if (name) {
    const counts = describeCounts(tokensOf(turns, name), RESET);
    return [
      violatedAt(last.call.exchange.at, {
        cause: "kept-state",
        expected: `usage.${name} of one step only`,
        actual: `${counts}, though the replies do not grow like that`,
        offending: memberIn(last, name),
        isDifference: true,
      }),
    ];
  }
  const counts = ["output_tokens", "total_tokens", "input_tokens"]
    .map((each) => tokensOf(turns, each))
    .find(({ length }) => length > 0);
  if (!counts) return [NO_COUNTS];
  return [rises(counts.slice(0, TURNS)) ? RISES_WITH_HISTORY : held];
}

/** The count that adds up, if any. Never input_tokens: a prompt rightly grows with the history. */
export function runningTotalIn(turns: Turn[]): string | undefined {
  if (outputAddsUp(turns)) return "output_tokens";
  return totalAddsUp(turns) ? "total_tokens" : undefined;
}

function outputAddsUp(turns: Turn[]): boolean {
  const output = tokensOf(turns, "output_tokens");
  const first = output[0] ?? 0;
  const last = output[TURNS - 1] ?? 0;
  const risesPastResets = rises(output.slice(0, JUDGED_TURNS));
  const risesSteeply = rises(output.slice(0, TURNS)) && last >= (TURNS / 2) * first;
  return (risesPastResets || risesSteeply) && !repliesGrowBy(turns, last - first);
}

/** Whether the conversation's last total is the sum of all its input and output tokens. */
function totalAddsUp(turns: Turn[]): boolean {
  const countsOf = (name: string) => tokensOf(turns, name).slice(0, TURNS);
  const input = countsOf("input_tokens");
  const output = countsOf("output_tokens");
  const total = countsOf("total_tokens");
  if (input.length === 0 || output.length === 0 || !rises(total)) return false;
  const spentEarlier = (total[0] ?? 0) - (input[0] ?? 0) - (output[0] ?? 0);
  return total.at(-1) === spentEarlier + sum(input) + sum(output);
}

/** Whether the replies get longer, as when they quote the history, by enough for so many tokens. */
function repliesGrowBy(turns: Turn[], tokens: number): boolean {
  const lengths = turns
    .slice(0, TURNS)
    .map(({ result }) => preview({ ...result, usage: undefined }, Infinity).length);
  const growth = (lengths.at(-1) ?? 0) - (lengths[0] ?? 0);
  return rises(lengths.slice(1, -1)) && 2 * growth >= tokens;
}
