import type { Cases } from "../../src/agent/check.js";
import { describe, isAnswered, replyTo } from "../../src/agent/record/calls.js";
import type { Frame } from "../../src/agent/record/frame.js";
import type { Call, Exchange, AgentRecord } from "../../src/agent/record/record.js";
import { preview, shorten } from "../../src/protocol/json.js";
import {
  called,
  check,
  type Complaint,
  core,
  eachCall,
  eachExchange,
  ecp,
  hardened,
  isSettled,
  jsonRpc,
  type Opinion,
  PRACTICE,
  sent,
  shown,
  strict,
} from "./judging.js";
import { responses } from "./notifications.js";

const transport = "stdio";
const hasOutput = ({ frames }: Exchange) => frames.length > 0;

const noFrameIs =
  (flaw: Frame["flaw"], cause: Complaint["cause"], expected: string) =>
  ({ frames }: Exchange): Opinion => {
    const text = frames.find((frame) => frame.flaw === flaw)?.text;
    if (text === undefined) return frames.some(({ answers }) => answers.length > 0) || undefined;
    return {
      expected,
      actual: text.trim() === "" ? `a blank line, ${preview(text)}` : shorten(text),
      offending: text,
      cause,
    };
  };

function isIgnoredOrRefused(call: Call, record: AgentRecord): Opinion {
  const reply = replyTo(call);
  if (reply && !reply.isError)
    return { expected: `silence or an error for ${describe(call.exchange)}`, ...shown(reply) };
  return isSettled(call.exchange, record) || undefined;
}

const endOfInput: Cases = ({ reset }) => [
  [
    { ...reset(), pipelined: true },
    { ...reset(), close: true },
  ],
];

export const stdioChecks = [
  check({
    id: "stdio/only-replies",
    transport,
    rule: core(ecp("2.1"), "Nothing but replies is written to stdout."),
    fix: "Send logs, banners and prints to stderr, those of libraries and wrappers too (npm needs --silent).",
    judge: eachExchange(hasOutput, noFrameIs("junk", "stray-output", "a JSON-RPC reply on every line of stdout")),
  }),
  check({
    id: "stdio/one-line",
    transport,
    rule: core(ecp("2.1"), "Each reply is on one line."),
    fix: "Turn off indentation when you serialise a reply.",
    judge: eachExchange(hasOutput, noFrameIs("multi-line", "invalid-json", "the whole reply on one line")),
  }),
  check({
    id: "stdio/crlf",
    transport,
    rule: strict(`${ecp("2.1")}; RFC 8259 §2`, "A line that ends in CR LF is read like any other."),
    fix: "End lines at LF, and leave the CR to the JSON parser, for which it is whitespace.",
    trigger: sent(({ move }) => move.crlf === true),
    cases: ({ reset }) => [[{ ...reset(), crlf: true }]],
  }),
  check({
    id: "stdio/blank-line",
    transport,
    rule: strict(jsonRpc("5.1"), "A blank line is ignored, or answered with an error."),
    fix: "Skip a line that is empty or holds only whitespace, and go on reading. It is not the end of input.",
    trigger: called(({ kind }) => kind === "blank"),
    judge: eachCall(({ kind }) => kind === "blank", isIgnoredOrRefused),
    cases: ({ raw }) => [[raw("")], [raw(" \t")]],
  }),
  check({
    id: "stdio/response-object",
    transport,
    rule: strict(jsonRpc("5.1"), "A response object on stdin is ignored, or answered with an error."),
    fix: 'Answer a message that has no "method" with error -32600, and go on reading.',
    trigger: called(({ kind }) => kind === "response"),
    judge: eachCall(({ kind }) => kind === "response", isIgnoredOrRefused),
    cases: responses,
  }),
  check({
    id: "stdio/replies-before-exit",
    transport,
    rule: hardened(PRACTICE, "At the end of its input, the agent still answers the requests that it has been sent."),
    fix: "When stdin ends, wait for pending handlers and flush stdout before you exit.",
    judge: eachExchange(
      ({ isCrowded, move }, { afterClose }) => afterClose !== undefined && (isCrowded || move.close === true),
      (exchange, { ending }) =>
        isAnswered(exchange) || {
          expected: `a reply to ${describe(exchange)}`,
          actual: `none; ${ending?.detail ?? ""}`,
          cause: "no-reply",
        },
    ),
    cases: endOfInput,
  }),
  check({
    id: "stdio/exits-at-end-of-input",
    transport,
    rule: hardened(PRACTICE, "The agent exits within 2 s of the end of its input."),
    fix: "Leave the read loop when stdin ends, and stop any threads or timers that keep the process alive.",
    judge: eachExchange(
      ({ move }) => move.close === true,
      (_, { afterClose, hasLongWaits }) =>
        afterClose &&
        (afterClose.exited || {
          expected: "an exit",
          actual: "still running after 2 s",
          cause: "left-running",
          provisional: !hasLongWaits,
        }),
    ),
    cases: endOfInput,
  }),
];
