// agent/reset, for a runtime that uses an agent for more than one scenario.
import { ecp, held, strict, unsupported } from "../../src/core/check.js";
import { TRANSPORTS } from "../../src/protocol/ecp.js";
import { times } from "../../src/protocol/lists.js";
import { resetFaults } from "../../fault-agents/catalogue/runtime-reset.js";
import { faulty, passing } from "../../src/runtime/case/builders.js";
import { expectedFor } from "../../src/runtime/case/model.js";
import type { Plan } from "../../src/runtime/case/plan.js";
import { waitedPastTimeout } from "../../src/runtime/record/progress.js";
import { abandonedIn } from "../../src/runtime/record/record.js";
import { isReset } from "../../src/runtime/record/traffic.js";
import { faultCheck } from "./classify.js";
import type { Declaration, DraftVerdict } from "./define.js";

/**
 * Enough for a runtime with a dozen workers to come to every fault, though each costs it a
 * scenario.
 */
const SCENARIOS = 24;

/**
 * All the faults share a launch, so that a runtime which never resets pays for only one on each
 * transport.
 */
const CASES = TRANSPORTS.map((transport): Plan => ({
  transport,
  scenarios: times(SCENARIOS, () => ({ steps: [passing] })),
  resets: resetFaults.map(({ name }) => faulty(name)),
}));

const NEVER_RESETS = unsupported("The runtime sends no agent/reset that asks for a reply.");

function resetCheck(declaration: Pick<Declaration, "id" | "rule" | "fix"> & { plays: string }) {
  const { plays } = declaration;
  return faultCheck({
    ...declaration,
    method: "agent/reset",
    feature: "reset",
    trigger: (_, { resets = [] }) =>
      resets.some((spec) => expectedFor(spec, "reset")?.kind === plays),
    judge: (record): DraftVerdict[] => {
      if (!record.plan.resets || record.aborted) return [];
      const asksForReply = record.received.some(
        (request) => isReset(request) && request.message?.id !== undefined,
      );
      if (!asksForReply) return [NEVER_RESETS];
      // Going on with another agent is as right as failing the scenario.
      return abandonedIn(record)
        .filter((call) => call.expects?.kind === plays && !waitedPastTimeout(call, record))
        .map(() => held);
    },
    cases: CASES,
  });
}

export const resetChecks = [
  resetCheck({
    id: "reset/bounded",
    plays: "reset-stall",
    rule: strict(
      ecp("6"),
      "The timeout binds agent/reset. After it, the runtime takes a new agent or fails the scenario.",
    ),
    fix: "Send agent/reset under the same timeout as a step. If it runs out, end that agent and start another, or over HTTP initialize again.",
  }),
  resetCheck({
    id: "reset/heeded",
    plays: "reset-reply",
    rule: strict(
      ecp("6"),
      "Unless agent/reset gives true, the runtime takes a new agent or fails the scenario.",
    ),
    fix: "Check that the reply to agent/reset has the result true. If not, the agent may still hold the last scenario: end it and start another, or over HTTP initialize again.",
  }),
];
