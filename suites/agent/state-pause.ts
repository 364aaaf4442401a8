// Whether a paused step still waits for its answer after a reset.
import type { Move } from "../../src/agent/case/move.js";
import { isLoneCall, replyTo } from "../../src/agent/record/calls.js";
import { toolsOf } from "../../src/agent/record/evidence.js";
import type { AgentRecord, Reply } from "../../src/agent/record/record.js";
import { held, needsOption, type Verdict } from "../../src/core/check.js";
import { membersOf, preview } from "../../src/protocol/json.js";
import { memberIn } from "./complaints.js";
import { violatedAt } from "./judging.js";

type Resumed = NonNullable<Move["resumed"]>;

const NO_PAUSE = needsOption(
  "--manifest",
  "It needs a scenario of --manifest in which the step after a paused one does something that it would not do on a fresh agent, and steps to spare under --max-steps.",
);

export function endsPause({ calls }: AgentRecord): Verdict[] {
  const verdicts: Verdict[] = [];
  for (const call of calls) {
    const { resumed } = call.exchange.move;
    const reply = resumed && isLoneCall(call) ? replyTo(call) : undefined;
    if (resumed && reply) verdicts.push(resumes(reply, resumed) ? keptPause(reply, resumed) : held);
  }
  return verdicts.length > 0 ? verdicts : [NO_PAUSE];
}

function resumes({ result }: Reply, resumed: Resumed): boolean {
  const members = membersOf(result);
  if ("output" in resumed) return members.public_output === resumed.output;
  return resumed.tools.every((name) => toolsOf(members).includes(name));
}

function keptPause(reply: Reply, resumed: Resumed): Verdict {
  const isOutput = "output" in resumed;
  const seen = isOutput
    ? `the public_output ${preview(resumed.output, 100)}`
    : `a call of ${resumed.tools.map((name) => preview(name, 100)).join(" and ")}`;
  return violatedAt(reply.call.exchange.at, {
    cause: "kept-state",
    expected: "what a fresh agent does at this step, since a reset came after the paused one",
    actual: `${seen}, as in the scenario with no reset`,
    offending: memberIn(reply, isOutput ? "public_output" : "tool_calls"),
    isDifference: true,
  });
}
