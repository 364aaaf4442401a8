import { ecp, hardened } from "../../src/core/check.js";
import { INITIALIZE, RESET } from "../../src/protocol/ecp.js";
import { check, httpCheck, stepCheck } from "./judging.js";
import { forgetsAt } from "./state-clearing.js";
import { endsPause } from "./state-pause.js";
import { manyResets, probe } from "./state-probe.js";
import { countsOneStep } from "./state-usage.js";
import { answersOwnStep } from "./state-words.js";

export const stateChecks = [
  check({
    id: "state/reset-clears",
    method: RESET,
    rule: hardened(ecp("3.3"), "After a reset, replies show no trace of earlier steps."),
    fix: "In agent/reset, clear all that steps leave behind: the message history, the framework's memory, the turn count and collected logs. With ecp-sdk, that takes an @on_reset hook. If it works only at times, finish the clearing before you reply, and do not swallow its errors.",
    judge: forgetsAt(RESET),
    cases: manyResets,
    freshCases: probe,
  }),
  check({
    id: "state/reset-ends-pause",
    method: RESET,
    rule: hardened(
      ecp("3.3"),
      "After a reset, the step that would have answered a paused one does not resume it.",
    ),
    fix: "In agent/reset, also drop what a paused step waits for: the pending question, the tool call that awaits approval, and the framework's checkpoint or thread id.",
    judge: endsPause,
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
    id: "state/answers-own-step",
    rule: hardened(ecp("3.2"), "public_output answers its own step, and not the one before."),
    fix: "Add the input to the conversation, wait until the turn is complete, and only then read the last message. Look for an index that is off by one, or a stream or queue that is read before the new answer is in it.",
    judge: answersOwnStep,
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
