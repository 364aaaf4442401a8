// Agents behind HTTP, and their event streams.
import { ecp, must, PRACTICE, should } from "../../src/core/check.js";
import { http, passing, ungraded } from "../../src/runtime/case/builders.js";
import { faultCheck } from "./classify.js";
import { check } from "./define.js";
import { toleratesFault } from "./process.js";

const transport = "http";
const SSE = "HTML §9.2.6, by ECP §2.2";
const SSE_PARSER = "Use an SSE parser that follows the HTML standard.";

export const httpChecks = [
  faultCheck({
    id: "endpoint/refused",
    tier: "core",
    plays: "refused",
    transport,
    rule: must(ecp("6"), "A URL that refuses connections fails each scenario with transport_error."),
    fix: "Catch connection errors at initialize, and record them on the scenario or on its first step.",
    trigger: (_, plan) => plan.transport === transport && !!plan.unreachable,
    cases: [{ ...http([passing, ungraded], [ungraded]), unreachable: true }],
  }),
  faultCheck({
    id: "endpoint/error-status",
    tier: "strict",
    plays: "error-status",
    transport,
    rule: must(ecp("6"), "An HTTP status of 4xx or 5xx fails the step."),
    fix: "Look at the status before the body, and record transport_error.",
  }),
  faultCheck({
    id: "endpoint/no-reply",
    tier: "strict",
    plays: "no-http-reply",
    transport,
    rule: must(ecp("2.2"), "A response or an SSE stream that ends with no JSON-RPC reply fails the step."),
    fix: "Record protocol_error for a 202, a body that is empty or not JSON, and a stream that ends first.",
  }),
  faultCheck({
    id: "endpoint/dropped-connection",
    tier: "strict",
    plays: "dropped-connection",
    transport,
    rule: must(ecp("6"), "A connection that is closed or reset before the reply is complete fails the step."),
    fix: "Catch errors while reading the body too, not only while connecting, and record transport_error.",
  }),
  faultCheck({
    id: "endpoint/any-json-response",
    tier: "strict",
    plays: "json-response",
    transport,
    rule: must(ecp("2.2"), "A JSON reply is accepted however HTTP carries it."),
    fix: "Compare the media type without its parameters, and parse the whole body, not its first line or chunk.",
  }),
  faultCheck({
    id: "endpoint/media-type-case",
    tier: "hardened",
    plays: "media-type-case",
    transport,
    rule: should(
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
    tier: "strict",
    plays: "sse",
    transport,
    rule: must(
      ecp("2.2"),
      "A reply may come as an SSE event, among comments and other fields, and over several data lines.",
    ),
    fix: "When the Content-Type is text/event-stream, read events by the HTML standard until one holds the reply.",
  }),
  faultCheck({
    id: "sse/line-ends",
    tier: "strict",
    plays: "sse-line-ends",
    transport,
    rule: must(SSE, "The lines of an SSE stream may end with LF, CR LF or CR."),
    fix: `Do not split events at two line feeds. ${SSE_PARSER}`,
  }),
  faultCheck({
    id: "sse/bom",
    tier: "strict",
    plays: "sse-bom",
    transport,
    rule: must(SSE, "An SSE stream may begin with a byte order mark."),
    fix: "Drop one U+FEFF at the start of the stream.",
  }),
  faultCheck({
    id: "sse/unicode-line-separators",
    tier: "strict",
    plays: "sse-separators",
    transport,
    rule: must(SSE, "Only CR and LF end a line of an SSE stream."),
    fix: "Do not use a function such as Python's splitlines(), which also breaks at U+2028, U+2029 and U+0085.",
  }),
  faultCheck({
    id: "sse/left-open",
    tier: "strict",
    plays: "sse-left-open",
    transport,
    rule: must(ecp("6"), "An SSE stream that stays open after the reply holds the run up no longer than the timeout."),
    fix: "Stop reading once the reply has come.",
  }),
  check({
    id: "sse/stops-at-reply",
    tier: "hardened",
    transport,
    rule: should(PRACTICE, "A reply counts as soon as its SSE event is complete, though the stream stays open."),
    fix: "Parse events as they arrive, and close the response after the reply.",
    ...toleratesFault("sse-left-open"),
  }),
];
