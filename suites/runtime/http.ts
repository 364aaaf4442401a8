// Agents behind HTTP, and their event streams.
import { isDeepStrictEqual } from "node:util";
import { faultOf } from "../../fault-agents/reply-spec.js";
import { blocked, core, ecp, hardened, PRACTICE, strict } from "../../src/core/check.js";
import { http, passing, saying, ungraded } from "../../src/runtime/case/builders.js";
import { equals } from "../../src/runtime/case/graders.js";
import type { StepPlan } from "../../src/runtime/case/plan.js";
import type { RuntimeCheck } from "../../src/runtime/check.js";
import type { RuntimeRecord, Scenario, Step } from "../../src/runtime/record/record.js";
import { faultCheck, toleratesFault } from "./classify.js";
import { check } from "./define.js";
import { anyStep, violatedAtFault } from "./judging.js";

const transport = "http";
const SSE = "HTML §9.2.6, by ECP §2.2";
const SSE_PARSER = "Use an SSE parser that follows the HTML standard.";

const STREAMED = { fault: "sse-utf8", graders: [equals("café")] };
/**
 * The same text in a JSON body, and then in two SSE streams, so that even a run's totals show which
 * failed.
 */
const CAFE = [saying("café", equals("café")), STREAMED, STREAMED];

const isStream = (step: StepPlan) =>
  /event-stream/i.test(JSON.stringify(faultOf(step)?.actions ?? []));

/** The steps at which the stream's text failed, though the body's passed. */
function garbledIn({ run }: RuntimeRecord, scenarios: Scenario[]): Step[] {
  return scenarios.flatMap(({ plan, steps: [body, stream, again] }) => {
    if (!isDeepStrictEqual(plan.steps, CAFE) || stream?.reason !== "ok") return [];
    if (!stream.outcome?.checks) {
      return run?.scenarios.length === 1 && run.report?.failed === 2 ? [stream] : [];
    }
    const bothFailed = stream.outcome.checks.failed > 0 && Boolean(again?.outcome?.checks?.failed);
    return body?.outcome?.checks?.failed === 0 && bothFailed ? [stream] : [];
  });
}

/**
 * A check of bytes beyond ASCII, which a runtime that reads streams in another encoding fails for
 * that reason alone.
 */
function utf8StreamCheck(declaration: Parameters<typeof faultCheck>[0]): RuntimeCheck {
  const { judge, ...rest } = faultCheck(declaration);
  const misread = blocked("The runtime does not read SSE as UTF-8; mend sse/utf-8 first.");
  return {
    ...rest,
    judge(record) {
      const verdicts = judge?.(record) ?? [];
      return verdicts.length > 0 && garbledIn(record, record.all).length > 0 ? [misread] : verdicts;
    },
  };
}

export const httpChecks = [
  faultCheck({
    id: "endpoint/refused",
    plays: "refused",
    transport,
    rule: core(
      ecp("6"),
      "A URL that refuses connections fails each scenario with transport_error.",
    ),
    fix: "Catch connection errors at initialize, and record them on the scenario or on its first step.",
    trigger: (_, plan) => plan.transport === transport && plan.unreachable === true,
    cases: [{ ...http([passing, ungraded], [ungraded]), unreachable: true }],
  }),
  faultCheck({
    id: "endpoint/error-status",
    plays: "error-status",
    rule: strict(ecp("6"), "An HTTP status of 4xx or 5xx fails the step."),
    fix: "Look at the status before the body, and record transport_error.",
  }),
  faultCheck({
    id: "endpoint/no-reply",
    plays: "no-http-reply",
    rule: strict(
      ecp("2.2"),
      "A response or an SSE stream that ends with no JSON-RPC reply fails the step.",
    ),
    fix: "Record protocol_error for a 202, a body that is empty or not JSON, and a stream that ends first.",
  }),
  faultCheck({
    id: "endpoint/dropped-connection",
    plays: "dropped-connection",
    rule: strict(
      ecp("6"),
      "A connection that is closed or reset before the reply is complete fails the step.",
    ),
    fix: "Catch errors while reading the body too, not only while connecting, and record transport_error.",
  }),
  faultCheck({
    id: "endpoint/any-json-response",
    plays: "json-response",
    rule: strict(ecp("2.2"), "A JSON reply is accepted however HTTP carries it."),
    fix: "Compare the media type without its parameters, and parse the whole body, not its first line or chunk.",
  }),
  faultCheck({
    id: "endpoint/media-type-case",
    plays: "media-type-case",
    rule: hardened(
      "RFC 9110 §8.3.1",
      "A media type is recognised in any letter case, though ECP writes it in lower case.",
    ),
    fix: "Put the Content-Type in lower case before comparing it.",
    cases: ["Application/JSON", "Text/Event-Stream"].map((contentType) =>
      http([{ ...passing, framing: { contentType } }]),
    ),
  }),
  faultCheck({
    id: "sse/reply",
    plays: "sse",
    rule: strict(
      ecp("2.2"),
      "A reply may come as an SSE event, among comments and other fields, and over several data lines.",
    ),
    fix: "When the Content-Type is text/event-stream, read events by the HTML standard until one holds the reply.",
  }),
  faultCheck({
    id: "sse/line-ends",
    plays: "sse-line-ends",
    rule: strict(SSE, "The lines of an SSE stream may end with LF, CR LF or CR."),
    fix: `Do not split events at two line feeds. ${SSE_PARSER}`,
  }),
  faultCheck({
    id: "sse/utf-8",
    plays: "sse-utf8",
    rule: strict(
      SSE,
      "An SSE stream is always UTF-8, also when its Content-Type names no charset.",
    ),
    fix: 'Decode the stream as UTF-8. Some clients take text/* for Latin-1; with Python\'s requests, set response.encoding = "utf-8".',
    trigger: anyStep(
      (step) =>
        isStream(step) && /[^\0-~]/.test(JSON.stringify([step.result, faultOf(step)?.actions])),
    ),
    judge: (record) =>
      garbledIn(record, record.scenarios).map((step) =>
        violatedAtFault(step, {
          expected: 'the text "café" equals "café" in an SSE stream, as it does in a JSON body',
          actual: "the check failed",
          cause: "wrong-score",
          ignoresTriggers: true,
        }),
      ),
    alone: "by-totals",
    cases: [http(CAFE)],
  }),
  utf8StreamCheck({
    id: "sse/bom",
    plays: "sse-bom",
    rule: strict(SSE, "An SSE stream may begin with a byte order mark."),
    fix: "Decode the stream as UTF-8, and drop one U+FEFF at its start.",
  }),
  utf8StreamCheck({
    id: "sse/unicode-line-separators",
    plays: "sse-separators",
    rule: strict(SSE, "Only CR and LF end a line of an SSE stream."),
    fix: "Do not use a function such as Python's splitlines(), which also breaks at U+2028, U+2029 and U+0085.",
  }),
  faultCheck({
    id: "sse/left-open",
    plays: "sse-left-open",
    rule: strict(
      ecp("6"),
      "An SSE stream that stays open after the reply holds the run up no longer than the timeout.",
    ),
    fix: "Stop reading once the reply has come.",
  }),
  check({
    id: "sse/stops-at-reply",
    transport,
    rule: hardened(
      PRACTICE,
      "A reply counts as soon as its SSE event is complete, though the stream stays open.",
    ),
    fix: "Parse events as they arrive, and close the response after the reply.",
    ...toleratesFault("sse-left-open"),
  }),
];
