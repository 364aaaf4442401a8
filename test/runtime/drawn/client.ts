// JSON-RPC calls to one agent.
import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { asFailure, Failure } from "../../../examples/runtime/failure.js";
import { isDeeperThan, isObject } from "../../../examples/runtime/json.js";
import { connectHttp } from "./http.js";
import { startProcess } from "./process.js";

const ESCAPED = { none: /$^/g, ascii: /[^ -~]/g, html: /[<>&='/]/g };

let calls = 0;

export const isHttp = ({ manifest }) => manifest.target.startsWith("http://");

/** In seconds. */
export function budgetLeft({ limits, startedMs }) {
  return (limits.maxDurationSeconds ?? Infinity) - (performance.now() - startedMs) / 1000;
}

export function connect(run) {
  const { design } = run;
  const transport = isHttp(run) ? connectHttp(run) : startProcess(run);
  let ownCalls = 0;
  return {
    call(method, params, seconds = run.limits.timeoutSeconds) {
      const id = idOf(design, calls++, ownCalls++);
      const messages = transport.send(textOf({ jsonrpc: "2.0", id, method, params }, design));
      return withinLimits(resultIn(messages, id, design), seconds, run);
    },
    close: transport.close,
  };
}

function idOf({ ids }, inRun, toAgent) {
  return {
    counter: inRun + 1,
    "from-zero": inRun,
    "per-agent": toAgent + 1,
    text: String(inRun),
    uuid: randomUUID(),
    large: 1_760_000_000_000 + inRun,
  }[ids];
}

function textOf(request, { members, escapes }) {
  const entries = Object.entries(request);
  const ordered = members === "sorted" ? entries.toSorted(([a], [b]) => (a < b ? -1 : 1)) : entries;
  const escape = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(Object.fromEntries(ordered)).replace(ESCAPED[escapes], escape);
}

function withinLimits(call, seconds, run) {
  const left = run.design.budget === "cuts-call" ? budgetLeft(run) : Infinity;
  const failure =
    left < seconds
      ? new Failure("max_duration_exceeded", "the budget is spent")
      : new Failure("timeout", "no reply in time");
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, 1000 * Math.max(0, Math.min(left, seconds)), failure);
    call.then(resolve, (error) => reject(asFailure(error))).finally(() => clearTimeout(timer));
  });
}

const broken = (why) => new Failure("protocol_error", why);

async function resultIn(messages, id, design) {
  for (;;) {
    const { value: bytes, done } = await messages.next();
    if (done) throw new Failure("transport_error", "the agent sent no reply");
    if (design.badUtf8 === "refuse" && !isUtf8(bytes)) throw broken("not UTF-8");
    const message = parsed(bytes);
    if (!isObject(message) || isDeeperThan(design.mostDepth, message)) {
      if (design.junk === "refuse") throw broken("not a JSON-RPC message");
      continue;
    }
    const isOwnError = design.nullIdError === "own" && message.id === null && "error" in message;
    if (!("method" in message) && (message.id === id || isOwnError)) return resultOf(message);
    if (design.strays === "refuse") throw broken("not the reply to this call");
  }
}

function parsed(bytes) {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}

function resultOf(reply) {
  if (reply.jsonrpc !== "2.0" || "result" in reply === "error" in reply) throw broken("envelope");
  if ("result" in reply) return reply.result;
  const { code, message } = reply.error ?? {};
  if (!Number.isInteger(code) || typeof message !== "string") throw broken("malformed error");
  throw Object.assign(new Failure("agent_error", message), { isMismatch: code === -32001 });
}
