// What the runtime sends.
import { faultNamed } from "../../fault-agents/catalogue/index.js";
import { core, ecp, hardened, held, jsonRpc, PRACTICE, strict } from "../../src/core/check.js";
import { isArray, isObject, preview, shorten } from "../../src/protocol/json.js";
import { acceptsBothTypes, isJsonType } from "../../src/protocol/media-types.js";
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
import { type Step, stepsOf, wasSent } from "../../src/runtime/record/record.js";
import {
  headerOf,
  isInitialize,
  isStep,
  paramsOf,
  type Received,
  repeatedIdsOf,
} from "../../src/runtime/record/traffic.js";
import { PLAIN_LETTERS } from "./accept.js";
import { checkWith, type DraftVerdict, isViolation, type RequestJudge } from "./define.js";
import { anyStep, demand, judgedByRequests, nameOf, type Place, violated } from "./judging.js";
import { isPlain } from "./plain-text.js";

const askingAgain = (answer: string) => ({ ...saying(answer, equals(answer)), input: "And then?" });
const HEALTHY = [HEALTHY_RUN, HEALTHY_HTTP_RUN];

/** `flawOf` says what is wrong with a message, if anything is. */
function eachMessage(
  applies: (request: Received) => boolean,
  expected: string,
  flawOf: (request: Received) => string | undefined,
): RequestJudge {
  return (received) =>
    received
      .filter((request) => isWholeMessage(request) && applies(request))
      .map((request) => {
        const flaw = flawOf(request);
        if (flaw === undefined) return held;
        return violated(placeOf(request), {
          expected,
          actual: `${flaw}: ${shorten(request.text)}`,
          detail: flaw.replace(/ is ".*/s, ""),
        });
      });
}

/** A blank line is no message, though an empty POST is a bad one. */
function isWholeMessage({ partial, text, head = "" }: Received): boolean {
  return !partial && (text.trim() !== "" || head.startsWith("POST"));
}

/** A step's key begins with the number of its scenario. Other requests are put in the first. */
function placeOf({ key }: Received): Place {
  const scenario = parseInt(key ?? "") || 1;
  return { at: scenario - 1, key };
}

const isOverHttp = ({ head }: Received) => head !== undefined;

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

function initializeParamsFlaw({ message }: Received): string | undefined {
  const [problem] = schemaProblems("initialize-params", message?.params ?? {});
  return problem && `params${problem.path} ${problem.expected}`;
}

function postFlaw(request: Received): string | undefined {
  const [line = ""] = (request.head ?? "").split("\n");
  if (!/^POST \/ecp[ ?]/.test(line)) return `the request line is ${preview(line)}`;
  const type = headerOf(request, "content-type");
  return isJsonType(type) ? undefined : `the Content-Type is ${preview(type)}`;
}

function acceptFlaw(request: Received): string | undefined {
  const accept = headerOf(request, "accept");
  return acceptsBothTypes(accept) ? undefined : `Accept is ${preview(accept)}`;
}

const strangeSteps = eachMessage(
  (request) => isStep(request) && request.key === undefined,
  "a step of the manifest, in params.input",
  () => "it is none of them",
);

function followsReplyTo(
  before: Received | undefined,
  request: Received,
  place: Place,
): DraftVerdict {
  const repliedAt = before?.replied?.order ?? Infinity;
  return demand(repliedAt < request.order, place, {
    expected: `step ${request.key ?? ""} follows the reply to the step before`,
    actual: "it came sooner",
    detail: "sent early",
  });
}

function isSentInTurn(step: Step, before: Step | undefined): DraftVerdict[] {
  const [request, again] = step.received;
  if (!request || step.situation !== "due" || step.expects || before?.expects) return [];
  if (again && step.reason !== "timeout") {
    return [
      violated(step, {
        expected: `step ${step.key} is sent once`,
        actual: "it was sent again",
        detail: "sent again",
      }),
    ];
  }
  return [before ? followsReplyTo(before.received[0], request, step) : held];
}

/**
 * Requests can show that steps overlap, but only the manifest could show that none is repeated or
 * out of order.
 */
function overlappingSteps(received: Received[]): DraftVerdict[] {
  // Over HTTP, steps that overlap may be of different scenarios.
  if (received.some(isOverHttp)) return [];
  const steps = received.filter((request) => isStep(request) && request.key !== undefined);
  return steps
    .flatMap((request, index) => {
      if (index === 0) return [];
      return followsReplyTo(steps[index - 1], request, { at: 0, key: request.key, index });
    })
    .filter(isViolation);
}

/** Judges the requests to the agent that got this step, of the scenario at this place. */
function usesNewIds(step: Received | undefined, at: number, received: Received[]): DraftVerdict[] {
  if (!step) return [];
  const [repeat] = repeatedIdsOf(step.agent, received);
  if (!repeat) return [held];
  const { key, message } = repeat.request;
  const actual = `the id ${preview(message?.id)} was used twice`;
  return [violated({ at, key }, { expected: "each request has a new id", actual })];
}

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
    ...judgedByRequests(eachMessage(() => true, "a JSON-RPC 2.0 request", envelopeFlaw)),
  }),
  requestCheck({
    id: "request/initialize-params",
    method: "agent/initialize",
    rule: core(
      ecp("3.1"),
      "In the params of initialize, protocol_version is MAJOR.MINOR and config is an object.",
    ),
    fix: 'Send {"protocol_version":"1.0","config":{}}.',
    ...judgedByRequests(
      eachMessage(
        isInitialize,
        "params that fit the schema of agent/initialize",
        initializeParamsFlaw,
      ),
    ),
  }),
  stepCheck({
    id: "request/step-input",
    rule: core(ecp("3.2"), "The params of a step hold its input exactly as the manifest has it."),
    fix: 'Send {"input": …} with the text unchanged: not trimmed, expanded or cut.',
    judge: (record) => [
      ...(record.run ? strangeSteps(record.received) : []),
      ...stepsOf(record).flatMap((step) => {
        const [request] = step.received;
        if (!request || request.partial) return [];
        const { input } = paramsOf(request);
        return [
          demand(input === step.input, step, {
            expected: `the input is ${preview(step.input)}`,
            actual: `it is ${preview(input)}`,
          }),
        ];
      }),
    ],
    judgeRequests: strangeSteps,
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
        steps.flatMap((step, index) => isSentInTurn(step, steps[index - 1])),
      ),
    judgeRequests: overlappingSteps,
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
    ...judgedByRequests(
      eachMessage(isOverHttp, "a POST to /ecp with Content-Type: application/json", postFlaw),
    ),
  }),
  requestCheck({
    id: "request/http-accept",
    transport: "http",
    rule: core(ecp("2.2"), "Each POST accepts both application/json and text/event-stream."),
    fix: "Send Accept: application/json, text/event-stream.",
    ...judgedByRequests(
      eachMessage(isOverHttp, "Accept names application/json and text/event-stream", acceptFlaw),
    ),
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
    judge: ({ scenarios, received, plan }) => {
      if (plan.transport !== "stdio") return [];
      return scenarios.flatMap(({ at, steps }) =>
        usesNewIds(steps.find(wasSent)?.received[0], at, received),
      );
    },
    judgeRequests: (received) => usesNewIds(received.find(isStep), 0, received),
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
        .map((step) =>
          demand(step.received.length === 1, step, {
            expected: `${nameOf(step)} is sent once`,
            actual: "it was sent again",
            detail: step.allowed[0],
          }),
        ),
    cases: [...both([faulty("error-reply")]), stdio([faulty("crash")]), http([faulty("http-503")])],
  }),
];
