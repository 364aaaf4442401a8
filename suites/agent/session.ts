import { isLoneCall, replyTo } from "../../src/agent/record/calls.js";
import { INITIALIZE, RESET, STEP } from "../../src/protocol/rpc.js";
import { called, check, eachCall, ecp, givesResult, jsonRpc, must, sent, shown } from "./judging.js";

export const sessionChecks = [
  check({
    id: "reset/returns-true",
    tier: "core",
    method: RESET,
    rule: must(ecp("3.3"), "The result of agent/reset is true."),
    fix: 'Answer with "result": true, and not with null, {} or a string.',
    judge: eachCall(
      ({ method, kind }) => method === RESET && kind === "request",
      (call, record) => {
        const reply = replyTo(call);
        if (reply?.result !== undefined)
          return reply.result === true || { expected: "the result true", ...shown(reply) };
        return isLoneCall(call) && call.exchange.before.isReady && reply?.isError
          ? givesResult(call, record)
          : undefined;
      },
    ),
  }),
  check({
    id: "reset/without-params",
    tier: "core",
    method: RESET,
    rule: must(ecp("3.3"), "agent/reset takes no params, so it works without that member."),
    fix: "Treat missing params as {}.",
    trigger: called(
      ({ method, kind, members = {} }) => method === RESET && kind === "request" && !("params" in members),
    ),
    cases: ({ request }) => [[request(RESET)]],
  }),
  check({
    id: "step/after-reset",
    tier: "core",
    method: STEP,
    rule: must(ecp("3.3"), "A reset clears transient state, and leaves the agent ready for the next step."),
    fix: "In reset, clear the conversation, but keep or rebuild what initialize set up.",
    trigger: called(({ method, exchange }) => method === STEP && exchange.before.wasReset),
    cases: ({ step, reset }) => [[reset(), reset(), step()]],
  }),
  check({
    id: "step/repeated",
    tier: "core",
    method: STEP,
    rule: must(ecp("3.2"), "The later steps of a scenario are answered as well as the first."),
    fix: "Look at what the agent keeps from one step to the next.",
    trigger: called(({ method, exchange }) => method === STEP && exchange.before.steps > 0),
    cases: ({ step }) => [[step(), step(), step()]],
  }),
  check({
    id: "session/before-initialize",
    tier: "strict",
    rule: must(jsonRpc("5"), "A call that comes before agent/initialize gets a result or an error."),
    fix: "If the agent is not set up yet, answer with an error such as -32000, and go on serving.",
    exempt: ({ canRestart }) => !canRestart && "Only --start can give a server that has not been initialized.",
    trigger: called(({ method, exchange }) => method !== INITIALIZE && exchange.before.initializes === 0),
    firstCases: ({ step, unknown }) => [[step(), unknown()]],
  }),
  check({
    id: "session/pipelining",
    tier: "strict",
    rule: must(
      jsonRpc("5"),
      "Requests that arrive together are each answered, in any order, and their replies do not mix.",
    ),
    fix: "Keep what follows a newline for the next message, queue requests while a step runs, and write each reply whole under a lock.",
    trigger: sent(({ isCrowded }) => isCrowded),
    cases: ({ reset, step, withId, input }) =>
      [
        [reset(), reset()],
        [withId("77"), withId('"77"'), reset()],
        [step(), reset()],
        [5000, 6000].map((length) => step(`${input} `.repeat(length).slice(0, length).toWellFormed())),
        ["a", "b", "c", "d"].map((letter) => withId(`"${letter.repeat(6000)}"`)),
      ].map((moves) => moves.map((move) => (move === moves.at(-1) ? move : { ...move, pipelined: true }))),
  }),
  check({
    id: "session/split-writes",
    tier: "strict",
    rule: must(ecp("2"), "A message that arrives in several pieces is read as one."),
    fix: "Collect bytes until the newline, or until the body is complete, and only then decode and parse them.",
    trigger: sent(({ move }) => move.cuts !== undefined),
    cases: ({ reset, withId }) => [[{ ...reset(), cuts: [1, 30] }], [{ ...withId('"é世"'), cuts: [24, 26] }]],
  }),
];
