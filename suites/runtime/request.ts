// What the runtime sends.
import { faultNamed } from "../../fault-agents/catalogue/index.js";
import { core, ecp, hardened, held, jsonRpc, PRACTICE, strict } from "../../src/core/check.js";
import { isArray, isObject, preview, shorten } from "../../src/protocol/json.js";
import { schemaProblems } from "../../src/protocol/schemas.js";
import {
  both,
  faulty,
  http,
  passing,
  saying,
  stdio,
  ungraded,
} from "../../src/runtime/case/builders.js";
import { contains, equals } from "../../src/runtime/case/graders.js";
import { FAST_STEPS, HEALTHY_HTTP_RUN, HEALTHY_RUN } from "../../src/runtime/case/runs.js";
import { stepsOf, wasSent } from "../../src/runtime/record/record.js";
import {
  headerOf,
  isInitialize,
  isStep,
  paramsOf,
  type Received,
  repeatedIdsOf,
} from "../../src/runtime/record/traffic.js";
import { PLAIN_LETTERS } from "./accept.js";
import { checkWith, type Judge } from "./define.js";
import { anyStep, demand, nameOf, violated } from "./judging.js";
import { isPlain } from "./plain-text.js";

const askingAgain = (answer: string) => ({ ...saying(answer, equals(answer)), input: "And then?" });
const HEALTHY = [HEALTHY_RUN, HEALTHY_HTTP_RUN];

/** Judges each whole message of a launch. `flawOf` says what is wrong with one, or null if it is of no concern. */
function eachMessage(
  expected: string,
  flawOf: (request: Received) => string | undefined | null,
): Judge {
  return (record) => {
    const isMessage = ({ partial, text, head }: Received) =>
      !partial && (text.trim() !== "" || head?.startsWith("POST"));
    return (record.run ? record.received.filter(isMessage) : []).flatMap((request) => {
      const flaw = flawOf(request);
      if (typeof flaw !== "string") return flaw === null ? [] : held;
      const where = { at: Math.max(0, parseInt(request.key ?? "") - 1 || 0), key: request.key };
      return violated(
        where,
        expected,
        `${flaw}: ${shorten(request.text)}`,
        flaw.replace(/ is ".*/s, ""),
      );
    });
  };
}

function envelopeFlaw(request: Received): string | undefined {
  const { message, utf8 } = request;
  if (!utf8) return "it is not UTF-8";
  if (!message) return "it is not one JSON object";
  const { jsonrpc, id, method, params = {} } = message;
  if (jsonrpc !== "2.0") return 'its jsonrpc is not "2.0"';
  if (method === undefined && "error" in message) return undefined;
  if (typeof method !== "string") return "it has no method";
  if (!isObject(params) && !isArray(params)) return "its params are neither object nor array";
  const needsId = isInitialize(request) || isStep(request);
  return needsId && typeof id !== "string" && typeof id !== "number" ? "it has no id" : undefined;
}

const strangeSteps = eachMessage("a step of the manifest, in params.input", (request) =>
  isStep(request) && request.key === undefined ? "it is none of them" : null,
);

const requestCheck = checkWith({ cause: "wrong-request", cases: HEALTHY });
const stepCheck = checkWith({ cause: "wrong-request", method: "agent/step" });

export const requestChecks = [
  requestCheck({
    id: "request/envelope",
    rule: core(
      jsonRpc("4"),
      "Each line or POST is one JSON-RPC 2.0 request, and each call of ECP has an id.",
    ),
    fix: 'Send {"jsonrpc":"2.0","id":…,"method":…,"params":{…}} as UTF-8, on one line.',
    judge: eachMessage("a JSON-RPC 2.0 request", envelopeFlaw),
  }),
  requestCheck({
    id: "request/initialize-params",
    method: "agent/initialize",
    rule: core(
      ecp("3.1"),
      "In the params of initialize, protocol_version is MAJOR.MINOR and config is an object.",
    ),
    fix: 'Send {"protocol_version":"1.0","config":{}}.',
    judge: eachMessage("params that fit the schema of agent/initialize", (request) => {
      if (!isInitialize(request)) return null;
      const [problem] = schemaProblems("initialize-params", request.message?.params ?? {});
      return problem && `params${problem.path} ${problem.expected}`;
    }),
  }),
  stepCheck({
    id: "request/step-input",
    rule: core(ecp("3.2"), "The params of a step hold its input exactly as the manifest has it."),
    fix: 'Send {"input": …} with the text unchanged: not trimmed, expanded or cut.',
    judge: (record) => [
      ...strangeSteps(record),
      ...stepsOf(record).flatMap((step) => {
        const [request] = step.received;
        if (!request || request.partial) return [];
        const { input } = paramsOf(request);
        return [
          demand(
            input === step.input,
            step,
            `the input is ${preview(step.input)}`,
            `it is ${preview(input)}`,
          ),
        ];
      }),
    ],
    cases: [
      ...HEALTHY,
      ...both([{ ...passing, text: "Refund order A100, please. Is it eligible?" }]),
    ],
  }),
  stepCheck({
    id: "request/steps-in-turn",
    rule: core(
      ecp("6"),
      "The steps of a scenario are sent once each, in order, each after the reply to the one before.",
    ),
    fix: "Await each step's reply before sending the next; do not repeat a step for each grader.",
    judge: ({ scenarios }) =>
      scenarios.flatMap(({ steps }) =>
        steps.flatMap((step, index) => {
          const [request, again] = step.received;
          const before = steps[index - 1];
          if (!request || step.situation !== "due" || step.expects || before?.expects) return [];
          if (again && step.reason !== "timeout")
            return [
              violated(step, `step ${step.key} is sent once`, "it was sent again", "sent again"),
            ];
          const isInTurn =
            !before || (before.received[0]?.replied?.order ?? Infinity) < request.order;
          const expected = `step ${step.key} follows the reply to the step before`;
          return demand(isInTurn, step, expected, "it came sooner", "sent early");
        }),
      ),
    cases: both([passing, { graders: [contains("All"), contains("well")] }, ungraded]),
  }),
  requestCheck({
    id: "request/http-post",
    transport: "http",
    rule: core(
      ecp("2.2"),
      "Each message is a POST to the target, with Content-Type: application/json.",
    ),
    fix: "POST to the URL as the manifest gives it, and set the Content-Type.",
    judge: eachMessage("a POST to /ecp with Content-Type: application/json", (request) => {
      if (request.head === undefined) return null;
      const [line = ""] = request.head.split("\n");
      const type = headerOf(request, "content-type");
      if (!/^POST \/ecp[ ?]/.test(line)) return `the request line is ${preview(line)}`;
      return /^application\/json\s*(;|$)/i.test(type ?? "")
        ? undefined
        : `the Content-Type is ${preview(type)}`;
    }),
  }),
  requestCheck({
    id: "request/http-accept",
    transport: "http",
    rule: core(ecp("2.2"), "Each POST accepts both application/json and text/event-stream."),
    fix: "Send Accept: application/json, text/event-stream.",
    judge: eachMessage("Accept names application/json and text/event-stream", (request) => {
      if (request.head === undefined) return null;
      const accept = headerOf(request, "accept");
      const types = (accept ?? "")
        .split(",")
        .map((range) => range.split(";")[0]?.trim().toLowerCase());
      const isComplete = types.includes("application/json") && types.includes("text/event-stream");
      return isComplete ? undefined : `Accept is ${preview(accept)}`;
    }),
  }),
  stepCheck({
    id: "request/repeated-input",
    rule: strict(
      ecp("6"),
      "A step is sent, and graded on its own reply, though an earlier step had the same input.",
    ),
    fix: "Do not cache replies or merge steps by their input: an agent has state, and a model varies.",
    trigger: anyStep(({ input = "" }) => input !== "" && isPlain(input)),
    alone: "by-totals",
    cases: [
      stdio([passing, askingAgain("First"), askingAgain("Second")]),
      stdio([passing, askingAgain("Third")], [passing, askingAgain("Fourth")]),
    ],
  }),
  stepCheck({
    id: "request/large-input",
    rule: strict(
      ecp("3.2"),
      "An input reaches the agent whole, though it is longer than a buffer or a pipe.",
    ),
    fix: "Write until every byte of the request is out.",
    trigger: anyStep(({ inputPadding = 0, text = "", fault }) => {
      return inputPadding + text.length > PLAIN_LETTERS && !faultNamed(fault)?.early;
    }),
    cases: both(
      [5000, 70_000].map((inputPadding) => ({ ...passing, inputPadding, text: "The end" })),
    ),
  }),
  requestCheck({
    id: "request/unique-ids",
    transport: "stdio",
    rule: hardened(PRACTICE, "No two requests to one agent have the same id."),
    fix: "Number requests with a counter, not with the clock.",
    judge: ({ scenarios, received, plan }) =>
      scenarios.flatMap(({ at, steps }) => {
        const agent = steps.find(wasSent)?.received[0]?.agent;
        if (plan.transport !== "stdio" || agent === undefined) return [];
        const [repeat] = repeatedIdsOf(agent, received);
        if (!repeat) return held;
        const { key, message } = repeat.request;
        const actual = `the id ${preview(message?.id)} was used twice`;
        return violated({ at, key }, "each request has a new id", actual);
      }),
    cases: [stdio(FAST_STEPS)],
    needsFastAgent: true,
  }),
  stepCheck({
    id: "request/no-retry",
    rule: hardened(
      PRACTICE,
      "A step that fails is not sent again: it may have had effects, and it costs money.",
    ),
    fix: "Record the first failure, and turn off the retries of your HTTP client.",
    judge: (record) =>
      stepsOf(record)
        .filter((step) => step.expects && wasSent(step))
        .map((it) =>
          demand(
            it.received.length === 1,
            it,
            `${nameOf(it)} is sent once`,
            "it was sent again",
            it.allowed[0],
          ),
        ),
    cases: [...both([faulty("error-reply")]), stdio([faulty("crash")]), http([faulty("http-503")])],
  }),
];
