import { isObject } from "../protocol/json.js";
import { culpritOf, type Exchange, isHttpNote, isMarked } from "./exchanges.js";
import type { AgentRecordView, Failure, RuntimeRecordView } from "./schema.js";

/** What the target did wrong, whichever rule that broke. It is read from the record, so it holds for any framework. */
export interface Symptom {
  /** Equal for failures that are shown as one. */
  key: string;
  text: string;
  /** What usually lies behind it, and what to do about that. */
  advice?: { cause: string; fix: string } | undefined;
  /** It is one exchange, which breaks several rules. */
  isOneExchange?: boolean;
}

const REFUSED_BY_FRAMEWORK = {
  cause: "Usually the web framework, which parses or validates the body before your code runs.",
  fix: "Take the raw body, parse and check it in your handler, and answer in JSON-RPC.",
};
const UNCAUGHT = {
  cause: "Usually an exception that nothing caught.",
  fix: "Catch errors around each message, and answer with a JSON-RPC error.",
};
const CATCH_ALL = {
  cause: "Usually one handler for every exception.",
  fix: "Check each message before it is dispatched, and give each kind of error its own code.",
};
const HTTP_ADVICE = new Map([
  [400, REFUSED_BY_FRAMEWORK],
  [422, REFUSED_BY_FRAMEWORK],
  [500, UNCAUGHT],
]);

export function symptomOf({ record, actual }: Failure): Symptom | undefined {
  return record.kind === "agent" ? ofAgent(record, actual) : ofRuntime(record, actual);
}

/** Equal for two failures that show the same message drawing the same answer. */
export function exchangeKey({ record }: Pick<Failure, "record">): string | undefined {
  const events = record.kind === "agent" ? culpritOf(record)?.events : undefined;
  const texts = events?.filter((event) => !isHttpNote(event)).map(({ text }) => text);
  // Each case numbers its requests from a base of its own.
  return texts?.join("\n").replace(/"id": ?[1-9]\d{0,5}(?=[,}])/g, '"id"');
}

const named = (text: string, advice?: Symptom["advice"]): Symptom => ({ key: text, text, advice });

function ofAgent(record: AgentRecordView, actual: string): Symptom | undefined {
  if (record.exit !== null && actual.includes(record.exit)) return named(`the agent ${record.exit}`);
  const culprit = culpritOf(record);
  if (!culprit) return undefined;
  const { httpStatus = 0 } = culprit;
  const reply = replyIn(culprit);
  if (httpStatus >= 400 && !reply) {
    return named(`HTTP ${httpStatus} with no JSON-RPC reply`, HTTP_ADVICE.get(httpStatus));
  }
  const code = isObject(reply?.error) ? reply.error.code : undefined;
  if (isCatchAll(code) && actual.includes(String(code))) return named(`error ${code}`, CATCH_ALL);
  const isAnswered = record.events.some((event) => event.direction === "received" && isMarked(event));
  if (!isAnswered && culprit.received.length === 0) return named(actual);
  return { key: exchangeKey({ record }) ?? actual, text: "the same reply to the same message", isOneExchange: true };
}

function ofRuntime({ exit, scenarios }: RuntimeRecordView, actual: string): Symptom | undefined {
  if (exit !== null && actual.includes(exit)) return named(actual);
  const step = scenarios.flatMap(({ steps }) => steps).find(({ offending }) => offending);
  if (!step?.exit_reason || step.allowed.length === 0 || step.allowed.includes(step.exit_reason)) return undefined;
  // To accept a bad reply, or to refuse a good one, has as many causes as there are replies.
  if ([step.exit_reason, ...step.allowed].includes("ok")) return undefined;
  return named(`recorded as ${step.exit_reason}, in place of ${step.allowed.join(" or ")}`);
}

function replyIn({ received: [first] }: Exchange): Record<string, unknown> | undefined {
  try {
    const [message] = [JSON.parse(first?.text ?? "") as unknown].flat();
    return isObject(message) && "jsonrpc" in message ? message : undefined;
  } catch {
    return undefined;
  }
}

/** JSON-RPC's internal error, and its range for servers' own errors. */
function isCatchAll(code: unknown): code is number {
  return typeof code === "number" && (code === -32603 || (code >= -32099 && code <= -32000));
}
