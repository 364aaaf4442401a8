import { together } from "../../src/agent/case/move.js";
import type { Cases } from "../../src/agent/check.js";
import { describe, isAnswered, replyTo } from "../../src/agent/record/calls.js";
import type { Frame } from "../../src/agent/record/frame.js";
import type { AgentRecord, Call, Exchange } from "../../src/agent/record/record.js";
import { core, ecp, hardened, jsonRpc, PRACTICE, strict } from "../../src/core/check.js";
import { preview } from "../../src/protocol/json.js";
import { badFrame, complaint, shown } from "./complaints.js";
import {
  called,
  checkWith,
  type Complaint,
  eachCall,
  eachExchange,
  isSettled,
  type Opinion,
  sent,
} from "./judging.js";
import { responses } from "./notifications.js";

const stdioCheck = checkWith({ transport: "stdio" });
const hasOutput = ({ frames }: Exchange) => frames.length > 0;

const noFrameIs =
  (flaw: Frame["flaw"], cause: Complaint["cause"], expected: string) =>
  ({ frames }: Exchange): Opinion => {
    const text = frames.find((frame) => frame.flaw === flaw)?.text;
    if (text === undefined) return frames.some(({ answers }) => answers.length > 0) || undefined;
    if (text.trim() === "")
      return complaint(cause, expected, `a blank line, ${preview(text)}`, { offending: text });
    return badFrame(cause, expected, text);
  };

function isIgnoredOrRefused(call: Call, record: AgentRecord): Opinion {
  const reply = replyTo(call);
  if (reply && !reply.isError)
    return { expected: `silence or an error for ${describe(call.exchange)}`, ...shown(reply) };
  return isSettled(call.exchange, record) || undefined;
}

const endOfInput: Cases = ({ reset }) => [together(reset(), { ...reset(), close: true })];

export const stdioChecks = [
  stdioCheck({
    id: "stdio/only-replies",
    rule: core(ecp("2.1"), "Nothing but replies is written to stdout."),
    fix: "Send logs, banners and prints to stderr, those of libraries and wrappers too (npm needs --silent).",
    judge: eachExchange(
      hasOutput,
      noFrameIs("junk", "stray-output", "a JSON-RPC reply on every line of stdout"),
    ),
  }),
  stdioCheck({
    id: "stdio/one-line",
    rule: core(ecp("2.1"), "Each reply is on one line."),
    fix: "Turn off indentation when you serialise a reply.",
    judge: eachExchange(
      hasOutput,
      noFrameIs("multi-line", "invalid-json", "the whole reply on one line"),
    ),
  }),
  stdioCheck({
    id: "stdio/crlf",
    rule: strict(`${ecp("2.1")}; RFC 8259 §2`, "A line that ends in CR LF is read like any other."),
    fix: "End lines at LF, and leave the CR to the JSON parser, for which it is whitespace.",
    trigger: sent(({ move }) => move.crlf === true),
    cases: ({ reset }) => [[{ ...reset(), crlf: true }]],
  }),
  stdioCheck({
    id: "stdio/blank-line",
    rule: strict(jsonRpc("5.1"), "A blank line is ignored, or answered with an error."),
    fix: "Skip a line that is empty or holds only whitespace, and go on reading. It is not the end of input.",
    trigger: called(({ kind }) => kind === "blank"),
    judge: eachCall(({ kind }) => kind === "blank", isIgnoredOrRefused),
    cases: ({ raw }) => [[raw("")], [raw(" \t")]],
  }),
  stdioCheck({
    id: "stdio/response-object",
    rule: strict(
      jsonRpc("5.1"),
      "A response object on stdin is ignored, or answered with an error.",
    ),
    fix: 'Answer a message that has no "method" with error -32600, and go on reading.',
    trigger: called(({ kind }) => kind === "response"),
    judge: eachCall(({ kind }) => kind === "response", isIgnoredOrRefused),
    cases: responses,
  }),
  stdioCheck({
    id: "stdio/replies-before-exit",
    rule: hardened(
      PRACTICE,
      "At the end of its input, the agent still answers the requests that it has been sent.",
    ),
    fix: "When stdin ends, wait for pending handlers and flush stdout before you exit.",
    judge: eachExchange(
      ({ isCrowded, move }, { afterClose }) =>
        afterClose !== undefined && (isCrowded || move.close === true),
      (exchange, { ending }) =>
        isAnswered(exchange) ||
        complaint("no-reply", `a reply to ${describe(exchange)}`, `none; ${ending?.detail ?? ""}`),
    ),
    cases: endOfInput,
  }),
  stdioCheck({
    id: "stdio/exits-at-end-of-input",
    rule: hardened(PRACTICE, "The agent exits within 2 s of the end of its input."),
    fix: "Leave the read loop when stdin ends, and stop any threads or timers that keep the process alive.",
    judge: eachExchange(
      ({ move }) => move.close === true,
      (_, { afterClose, hasLongWaits }) =>
        afterClose &&
        (afterClose.exited ||
          complaint("left-running", "an exit", "still running after 2 s", {
            provisional: !hasLongWaits,
          })),
    ),
    cases: endOfInput,
  }),
];
