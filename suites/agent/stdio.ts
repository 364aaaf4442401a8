import { together } from "../../src/agent/case/move.js";
import type { Cases } from "../../src/agent/check.js";
import { describe, isAnswered, replyTo } from "../../src/agent/record/calls.js";
import type { Frame } from "../../src/agent/record/frame.js";
import type { AgentRecord, Call, Exchange } from "../../src/agent/record/record.js";
import { core, ecp, hardened, jsonRpc, PRACTICE, strict } from "../../src/core/check.js";
import { preview } from "../../src/protocol/json.js";
import { badFrame, describeReply } from "./complaints.js";
import {
  type Assessment,
  called,
  checkWith,
  type Complaint,
  eachCall,
  eachExchange,
  heldIf,
  sent,
  wentOnAfter,
} from "./judging.js";
import { responses } from "./notifications.js";

const stdioCheck = checkWith({ transport: "stdio" });
const hasOutput = ({ frames }: Exchange) => frames.length > 0;

/** A judge that no line of stdout has this flaw. */
function noLineWith(
  flaw: Frame["flaw"],
  { cause, expected }: Pick<Complaint, "cause" | "expected">,
) {
  return eachExchange(hasOutput, ({ frames }) => {
    const text = frames.find((frame) => frame.flaw === flaw)?.text;
    if (text === undefined) return heldIf(frames.some(({ answers }) => answers.length > 0));
    if (text.trim() !== "") return badFrame(text, { cause, expected });
    return { cause, expected, actual: `a blank line, ${preview(text)}`, offending: text };
  });
}

function isIgnoredOrRefused(call: Call, record: AgentRecord): Assessment {
  const reply = replyTo(call);
  if (reply && !reply.isError) {
    return {
      expected: `silence or an error for ${describe(call.exchange)}`,
      ...describeReply(reply),
    };
  }
  return heldIf(wentOnAfter(call.exchange, record));
}

const endOfInput: Cases = ({ reset }) => [together(reset(), { ...reset(), close: true })];

export const stdioChecks = [
  stdioCheck({
    id: "stdio/only-replies",
    rule: core(ecp("2.1"), "Nothing but replies is written to stdout."),
    fix: "Send logs, banners and prints to stderr, those of libraries and wrappers too (npm needs --silent).",
    judge: noLineWith("junk", {
      cause: "stray-output",
      expected: "a JSON-RPC reply on every line of stdout",
    }),
  }),
  stdioCheck({
    id: "stdio/one-line",
    rule: core(ecp("2.1"), "Each reply is on one line."),
    fix: "Turn off indentation when you serialise a reply.",
    judge: noLineWith("multi-line", {
      cause: "invalid-json",
      expected: "the whole reply on one line",
    }),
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
      (exchange, { ending }) => {
        if (isAnswered(exchange)) return true;
        return {
          cause: "no-reply",
          expected: `a reply to ${describe(exchange)}`,
          actual: `none; ${ending?.detail ?? ""}`,
        };
      },
    ),
    cases: endOfInput,
  }),
  stdioCheck({
    id: "stdio/exits-at-end-of-input",
    rule: hardened(PRACTICE, "The agent exits within 2 s of the end of its input."),
    fix: "Leave the read loop when stdin ends, and stop any threads or timers that keep the process alive.",
    judge: eachExchange(
      ({ move }) => move.close === true,
      (_, { afterClose, hasLongWaits }) => {
        if (!afterClose) return undefined;
        if (afterClose.exited) return true;
        return {
          cause: "left-running",
          expected: "an exit",
          actual: "still running after 2 s",
          provisional: !hasLongWaits,
        };
      },
    ),
    cases: endOfInput,
  }),
];
