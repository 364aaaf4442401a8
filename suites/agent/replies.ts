import { isDeepStrictEqual } from "node:util";
import { STALLED } from "../../src/agent/check.js";
import {
  describe,
  isAnswered,
  isOpen,
  isUnknownCall,
  isValidCall,
  replyTo,
} from "../../src/agent/record/calls.js";
import { isSecondInitialize, misreads } from "../../src/agent/record/initialize.js";
import { paramsOf } from "../../src/agent/record/message.js";
import { mayHaveOtherId } from "../../src/agent/record/reply-rules.js";
import type { AgentRecord, Call, Exchange, Loss, Reply } from "../../src/agent/record/record.js";
import { core, ecp, jsonRpc } from "../../src/core/check.js";
import { CURRENT_VERSION, INITIALIZE, type Transport } from "../../src/protocol/ecp.js";
import { isObject, preview, shorten } from "../../src/protocol/json.js";
import { badFrame, badMember, describeOutcome, memberIn, missingReply } from "./complaints.js";
import {
  always,
  type Assessment,
  check,
  type Complaint,
  eachCall,
  eachExchange,
  eachReply,
  heldIf,
} from "./judging.js";

/**
 * Silence after an unknown method or a malformed message is judged by the rule for that message.
 */
const hasNoRuleOfItsOwn = (call: Call) => call.kind === "request" && !isUnknownCall(call);

/** Whether a reply without the request's id breaks no rule about ids. */
function isExcusedId(reply: Reply): boolean {
  const { call, id } = reply;
  // Half a surrogate pair may be replaced.
  if (call.exchange.message.hazards.includes("lone-surrogate") && call.id?.text.includes("\\ud")) {
    return true;
  }
  // Even then, the member must be there.
  return id !== undefined && mayHaveOtherId(reply, call);
}

function expectedId(id: Call["id"]): string {
  if (id === undefined || id.type === "illegal") return '"id": null';
  const own = `"id": ${shorten(id.text)}`;
  return id.type === "number" ? `${own}, or error -32600 with "id": null` : own;
}

const isUsualInitialize = (call: Call) =>
  call.method === INITIALIZE &&
  isDeepStrictEqual(paramsOf(call), { protocol_version: CURRENT_VERSION, config: {} });

/**
 * Silence at the very first message looks the same whether the agent is slow or will never answer.
 */
const mayHaveBeenStarting = ({ at, calls, frames, http }: Exchange) =>
  at === 0 && calls.some(isUsualInitialize) && frames.length === 0 && !http;

const SLOW_START =
  "If the agent takes this long to start, raise --timeout. If not, it must answer each request as soon as it is read.";
const ON_STDIO = "Read one line at a time, end each reply with a newline, and flush.";
const AT_START =
  "The agent did not start: it exited before its first reply. Its stderr usually says why. Run the command by itself, and check its path, its packages, --cwd and --env. If it does start, see what it does with agent/initialize.";

const hasAnyReply = ({ replies }: Call) => replies.length > 0;

function getsReply(exchange: Exchange, { transport }: AgentRecord): Assessment {
  const { loss, calls } = exchange;
  if (loss?.cause === "stalled") return stall(exchange, loss, transport);
  const open = loss && calls.find((call) => isOpen(call) && hasNoRuleOfItsOwn(call));
  if (open) return missingReply(open, `a reply to ${describe(exchange)}`);
  return heldIf(calls.some((call) => call.kind === "request" && hasAnyReply(call)));
}

function stall(exchange: Exchange, loss: Loss, transport: Transport): Complaint {
  const silence: Complaint = {
    cause: "no-reply",
    expected: `a reply to ${describe(exchange)}`,
    actual: loss.detail,
    provisional: loss.provisional,
  };
  if (mayHaveBeenStarting(exchange)) {
    const fix = transport === "stdio" ? `${SLOW_START} ${ON_STDIO}` : SLOW_START;
    return { ...silence, detail: "at start", fix };
  }
  return { ...silence, detail: STALLED, advice: transport === "stdio" ? ON_STDIO : undefined };
}

function staysAlive(exchange: Exchange, { transport }: AgentRecord): Assessment {
  const { at, loss, calls, before } = exchange;
  if (loss?.cause !== "died") return heldIf(before.initializes > 0 && calls.some(hasAnyReply));
  const crash: Complaint = {
    cause: "crash",
    expected: `a reply to ${describe(exchange)}`,
    actual: loss.detail,
  };
  const isAtStart = transport === "stdio" && at === 0 && calls.some(isUsualInitialize);
  if (isAtStart) return { ...crash, detail: "at start", fix: AT_START };
  return { ...crash, detail: loss.detail.replace(/ in mid-line.*/s, "") };
}

function writesValidJson({ frames }: Exchange, { transport }: AgentRecord): Assessment {
  const replies = frames.filter(({ flaw, answers }) => flaw === "garbled" || answers.length > 0);
  // On stdio, text around a reply breaks stdio/only-replies.
  const invalid = replies.find(
    ({ flaw }) => flaw === "garbled" || (transport === "http" && flaw === "junk"),
  );
  if (!invalid) return heldIf(replies.length > 0);
  const { text } = invalid;
  return {
    cause: "invalid-json",
    expected: "one JSON value in UTF-8",
    actual: `a reply that is not valid JSON in UTF-8: ${shorten(text)}`,
    offending: /NaN|-?Infinity|(\\x[0-9a-f]{2})+/.exec(text)?.[0] ?? text,
  };
}

function repliesOnce(exchange: Exchange): Assessment {
  const { calls, strays, frames, message } = exchange;
  if (message.hazards.length > 0) return undefined;
  const copies = calls
    .map(({ replies }) => replies.filter(({ frame }) => frame.flaw === undefined))
    .find(({ length }) => length > 1);
  if (!copies && strays.length === 0) return heldIf(frames.length > 0 && isAnswered(exchange));
  const extra =
    copies?.[1]?.frame ??
    frames.find(({ answers }) => answers.some((answer) => strays.includes(answer)));
  return badFrame(extra?.text ?? "", {
    cause: "extra-reply",
    expected: `at most one reply to ${describe(exchange)}`,
    prefix: "another: ",
  });
}

export const replyChecks = [
  check({
    id: "jsonrpc/reply",
    rule: core(jsonRpc("5"), "Every request gets a reply."),
    fix: "Answer each request as soon as it is read, with an error if you have no result.",
    judge: eachExchange(always, getsReply),
  }),
  check({
    id: "session/stays-alive",
    rule: core(ecp("2, §6"), "The agent keeps serving until the runtime is done with it."),
    fix: "Catch errors around each message, answer with a JSON-RPC error, and go on to the next. The agent's stderr usually shows where it failed.",
    judge: eachExchange(always, staysAlive),
  }),
  check({
    id: "json/valid-reply",
    rule: core("RFC 8259", "A reply is valid JSON in UTF-8."),
    fix: "Write replies with a JSON library and encode them as UTF-8. JSON has no NaN or Infinity, no single quotes, and no raw control characters in strings.",
    judge: eachExchange(always, writesValidJson),
  }),
  check({
    id: "jsonrpc/version-member",
    rule: core(jsonRpc("5"), 'A reply has "jsonrpc": "2.0".'),
    fix: 'Put "jsonrpc": "2.0", as a string, in every reply, errors included.',
    judge: eachReply(always, (reply) => {
      const version = reply.members?.jsonrpc;
      if (version === "2.0") return true;
      return badMember(reply, "jsonrpc", {
        expected: '"jsonrpc": "2.0"',
        actual: `"jsonrpc" is ${preview(version)}`,
      });
    }),
  }),
  check({
    id: "jsonrpc/result-or-error",
    rule: core(jsonRpc("5"), "A reply is one object with either a result or an error, never both."),
    fix: 'Send "result" on success and "error" on failure. Leave the other member out, and do not set it to null. Put replies in an array only for a batch.',
    judge: eachReply(always, ({ members = {}, frame, inArray, call }) => {
      const count = Number("result" in members) + Number("error" in members);
      const isWrapped = inArray && !call.exchange.message.isBatch;
      if (count === 1 && !isWrapped) return true;
      const outcomes = count === 2 ? 'both "result" and "error"' : 'neither "result" nor "error"';
      const expected = 'an object with exactly one of "result" and "error"';
      return {
        cause: "bad-member",
        expected,
        actual: isWrapped ? "an array" : outcomes,
        offending: frame.text,
      };
    }),
  }),
  check({
    id: "jsonrpc/error-object",
    rule: core(jsonRpc("5.1"), "An error is an object with an integer code and a string message."),
    fix: 'Write errors as {"code": -32601, "message": "Method not found"}. Anything more goes in "data".',
    judge: eachReply(
      ({ members = {} }) => "error" in members && !("result" in members),
      (reply) => {
        const error = reply.members?.error;
        if (isObject(error) && Number.isInteger(error.code) && typeof error.message === "string") {
          return true;
        }
        return badMember(reply, "error", {
          expected: '{"code": <integer>, "message": <string>}',
          actual: `"error" is ${preview(error)}`,
        });
      },
    ),
    cases: (send) => [[send.unknown()]],
  }),
  check({
    id: "jsonrpc/same-id",
    rule: core(
      jsonRpc("5"),
      "A reply carries the id of its request, or null if no id could be read.",
    ),
    fix: "Copy the request's id into the reply unchanged, with its JSON type, in errors too. Never leave it out, and use null only with -32700 or -32600.",
    judge: eachReply(
      ({ call, frame }) => call.owes !== "nothing" && frame.flaw !== "junk",
      (reply) => {
        const { id, call } = reply;
        const own = reply === call.exchange.refusal ? undefined : call.id;
        const isRespelled = own?.type === "integer" && id?.type !== "integer";
        if (id && id.key === (own?.key ?? "null") && !isRespelled) return true;
        if (isExcusedId(reply)) return undefined;
        const actual = id ? `"id": ${shorten(id.text)}` : 'a reply with no "id" member';
        return {
          cause: "wrong-id",
          expected: expectedId(own),
          actual,
          offending: memberIn(reply, "id"),
        };
      },
    ),
  }),
  check({
    id: "jsonrpc/one-reply",
    rule: core(jsonRpc("5"), "A request gets one reply, and no reply comes without a request."),
    fix: "Write each reply once. Return after sending an error, and send nothing unasked.",
    judge: eachExchange(always, repliesOnce),
  }),
  check({
    id: "jsonrpc/valid-call",
    rule: core(
      ecp("3"),
      "A valid call of agent/initialize, agent/step or agent/reset is understood: it never gets -32700, -32600 or -32601.",
    ),
    fix: "Implement all three methods, and read each message with a JSON library. To refuse a valid call, use another code, such as -32000.",
    judge: eachCall(
      (call, { transport }) => isValidCall(call) && !isSecondInitialize(call, transport),
      (call, { transport }) => {
        const reply = replyTo(call);
        if (!reply) return undefined;
        if (!misreads(reply.code, call, transport)) return true;
        return {
          expected: `${describe(call.exchange)} to be understood`,
          ...describeOutcome(reply),
        };
      },
    ),
  }),
];
