// Asks the judges of agents what they make of an answer, with no agent behind it.
import { answer } from "../../../fault-agents/healthy.js";
import { toRecord } from "../../../src/agent/record/build.js";
import { isAnswered } from "../../../src/agent/record/calls.js";
import { Conversation } from "../../../src/agent/record/conversation.js";
import { readFrame } from "../../../src/agent/record/frame.js";
import { readMessage } from "../../../src/agent/record/message.js";
import { violationsOf } from "../../../src/core/judge.js";
import { agentChecks } from "../../../suites/agent/index.js";
import { checkThatFails } from "./naming.js";

export const factsOf = (transport) => ({ transport, input: "hello" });
export const checksOver = (transport) =>
  agentChecks.filter((check) => (check.transport ?? transport) === transport);

/**
 * For the last of the moves, after healthy replies to the others: its message, the checks that it
 * triggers, and a function from an answer (empty for silence) to the checks that fail for it. `own`
 * wrote the case, and wins a tie.
 */
export function judgesOf(moves, transport, own) {
  const facts = factsOf(transport);
  const messages = moves.map((move) => readMessage(move, transport));
  const earlier = messages.slice(0, -1).map(({ text }) => answer(text).reply);
  const recordOf = (last) => {
    const conversation = new Conversation(transport);
    const exchanges = [...earlier, last].map((reply, at) => {
      const timing = { at, sentMs: at, isSentinel: false, isCrowded: false };
      const exchange = conversation.send(moves[at], timing, messages[at]);
      if (transport === "http") exchange.http = responseWith(reply, at);
      if (reply !== "") {
        conversation.receive(readFrame(Buffer.from(reply), at), exchange.http && exchange);
      }
      if (!isAnswered(exchange)) {
        exchange.loss = { cause: "unanswered", detail: "nothing", provisional: false };
      }
      conversation.moveOn();
      return exchange;
    });
    return toRecord(exchanges.slice(-1), {
      ...facts,
      hasLongWaits: true,
      stderr: "",
      ending: undefined,
      exit: undefined,
    });
  };

  const checks = checksOver(transport);
  const unanswered = recordOf("");
  const triggered = checks.filter(({ trigger }) => trigger?.(unanswered).length);
  const agent = { ...facts, canRestart: true, hasFailed: () => false };
  const failedBy = (reply, isLegacy = false) => {
    const record = recordOf(reply);
    return checks
      .filter(({ judge, exempt }) => judge && !exempt?.({ ...agent, isLegacy }))
      .flatMap((rule) => violationsOf(rule, record))
      .map((found) => checkThatFails(triggered, found, own));
  };
  return { message: messages.at(-1), triggered, failedBy };
}

function responseWith(body, atMs) {
  return {
    atMs,
    status: body === "" ? 202 : 200,
    contentType: "application/json",
    isSse: false,
    bodyBytes: body.length,
  };
}
