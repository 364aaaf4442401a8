import { together } from "../../src/agent/case/move.js";
import { isLoneCall, replyTo } from "../../src/agent/record/calls.js";
import {
  core,
  ecp,
  hardened,
  held,
  jsonRpc,
  needsOption,
  PRACTICE,
  strict,
} from "../../src/core/check.js";
import { INITIALIZE, RESET, STEP } from "../../src/protocol/ecp.js";
import { describeReply, givesResult } from "./complaints.js";
import { KEPT_APART } from "./http-connections.js";
import { called, check, eachCall, sent, stepCheck } from "./judging.js";

const NO_SILENCE = needsOption("--idle", "Never seen: a long silence. Ask for one with --idle.");
const afterSilence = sent(({ move }) => move.idleMs !== undefined);

export const sessionChecks = [
  check({
    id: "reset/returns-true",
    method: RESET,
    rule: core(ecp("3.3"), "The result of agent/reset is true."),
    fix: 'Answer with "result": true, and not with null, {} or a string.',
    judge: eachCall(
      ({ method, kind }) => method === RESET && kind === "request",
      (call) => {
        const reply = replyTo(call);
        if (!reply) return undefined;
        if (reply.result === true) return true;
        if (reply.result !== undefined) {
          return { expected: "the result true", ...describeReply(reply), cause: "bad-member" };
        }
        const isRefused = isLoneCall(call) && call.exchange.before.isReady && reply.isError;
        return isRefused ? givesResult(call) : undefined;
      },
    ),
  }),
  check({
    id: "reset/without-params",
    method: RESET,
    rule: core(ecp("3.3"), "agent/reset takes no params, so it works without that member."),
    fix: "Treat missing params as {}.",
    trigger: called(
      ({ method, kind, members = {} }) =>
        method === RESET && kind === "request" && !("params" in members),
    ),
    cases: ({ request }) => [[request(RESET)]],
  }),
  stepCheck({
    id: "step/after-reset",
    rule: core(ecp("3.3"), "A step after a reset is answered like any other."),
    fix: "In reset, keep or rebuild what initialize set up, so that the next step can use it.",
    trigger: called(({ method, exchange }) => method === STEP && exchange.before.wasReset),
    cases: ({ step, reset }) => [[step(), reset(), reset(), step()]],
  }),
  stepCheck({
    id: "step/repeated",
    rule: core(ecp("3.2"), "The later steps of a scenario are answered as well as the first."),
    fix: "Look at what the first step leaves behind, such as a history, a closed client or a lock, and make the next step work with it.",
    trigger: called(({ method, exchange }) => method === STEP && exchange.before.steps > 0),
    // On a fresh agent, an error at every second or third step comes at the same place each time.
    freshCases: ({ step }) => [[step(), step(), step(), step(), step()]],
  }),
  check({
    id: "session/before-initialize",
    rule: strict(
      jsonRpc("5"),
      "A call that comes before agent/initialize gets a result or an error.",
    ),
    fix: "If the agent is not set up yet, answer with an error such as -32000, and go on serving.",
    exempt: ({ canRestart }) =>
      !canRestart &&
      needsOption("--start", "Only --start can give a server that has not been initialized."),
    trigger: called(
      ({ method, exchange }) => method !== INITIALIZE && exchange.before.initializes === 0,
    ),
    // The step comes second, so that a crash there is not taken for an agent that failed to start.
    firstCases: ({ step, unknown }) => [[unknown(), step()]],
  }),
  check({
    id: "session/pipelining",
    rule: strict(
      jsonRpc("5"),
      "Requests that arrive together are each answered, in any order, and their replies do not mix.",
    ),
    fix: "Keep every message, even if several arrive in one read or one arrives while a step runs. Queue them if need be, and write each reply whole before the next.",
    exempt: ({ transport, isPaced }) => transport === "http" && isPaced === true && KEPT_APART,
    trigger: sent(({ isCrowded }) => isCrowded),
    cases: ({ reset, step, withId, input }) =>
      [
        [reset(), reset()],
        [withId("77"), withId('"77"'), reset()],
        [step(), reset()],
        [5000, 6000].map((length) =>
          step(`${input} `.repeat(length).slice(0, length).toWellFormed()),
        ),
        ["a", "b", "c", "d"].map((letter) => withId(`"${letter.repeat(6000)}"`)),
      ].map((moves) => together(...moves)),
  }),
  check({
    id: "session/split-writes",
    rule: strict(ecp("2"), "A message that arrives in several pieces is read as one."),
    fix: "Collect bytes until the message is complete, and only then decode and parse them. A read may end in the middle of a message, or even of a character.",
    trigger: sent(({ move }) => move.cuts !== undefined),
    cases: ({ reset, withId }) => [
      [{ ...reset(), cuts: [1, 10, 20, 30, 40] }],

      // Each cut is within a character. There are several, since a busy agent may read two pieces
      // at once.
      [{ ...withId('"é世é世é世"'), cuts: [24, 26, 29, 31, 34, 36] }],
    ],
  }),
  check({
    id: "session/idle",
    rule: hardened(
      PRACTICE,
      "The agent still answers after --idle seconds without a message, as when a slow grader runs.",
    ),
    fix: "Wait for the next message without a time limit: a read that times out is not the end of input. Renew any connection or token that expires during the wait.",
    trigger: afterSilence,
    judge: (record) => {
      const answered = afterSilence(record).filter(({ countsAsPass }) => countsAsPass);
      const verdicts = answered.map(() => held);
      return record.idleMs === undefined ? [...verdicts, NO_SILENCE] : verdicts;
    },
    cases: ({ step }, facts) =>
      facts?.idleMs === undefined ? [] : [[{ ...step(), idleMs: facts.idleMs }]],
  }),
];
