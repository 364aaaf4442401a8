// JSON-RPC calls over either transport.
import { Failure } from "./failure.js";
import { isDeeperThan, isObject, parseExactly, quote, type JsonObject } from "./json.js";
import type { Transport } from "./transport.js";

export interface Client {
  call(method: string, params: JsonObject): Promise<unknown>;
  close(): Promise<void>;
}

/** JSON.parse takes any depth, but writing the value into the report would overflow the stack. */
const MAX_DEPTH = 500;

let lastId = 0;

export async function connect(
  target: string,
  timeoutSeconds: number,
  interrupted: AbortSignal,
): Promise<Client> {
  const transport = await openTransport(target);
  return {
    call(method, params) {
      const id = ++lastId;
      transport.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
      return withDeadline(timeoutSeconds, unless(interrupted, awaitResult(transport, id)));
    },
    close: () => transport.close(),
  };
}

/**
 * A transport's library takes longer to load than a short run takes, so only the one in use is
 * loaded.
 */
async function openTransport(target: string): Promise<Transport> {
  if (/^https?:\/\//i.test(target)) {
    const { connectHttp } = await import("./http.js");
    return connectHttp(new URL(target));
  }
  const { startProcess } = await import("./stdio.js");
  return startProcess(target);
}

/** One timer for the whole call: neither a blocked write nor a trickle of bytes can stretch it. */
function withDeadline(seconds: number, call: Promise<unknown>): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => reject(new Failure("timeout", `no reply within ${seconds} s`)),
      seconds * 1000,
    );
    call.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function unless(interrupted: AbortSignal, call: Promise<unknown>): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const stop = () => reject(interrupted.reason as Failure);
    interrupted.addEventListener("abort", stop);
    call.then(resolve, reject).finally(() => interrupted.removeEventListener("abort", stop));
  });
}

async function awaitResult(transport: Transport, id: number): Promise<unknown> {
  for (;;) {
    const text = await transport.receive();
    if (text.trim() === "") continue;
    const message = parseMessage(text);
    const isNotification = "method" in message && !("id" in message);
    if (!isNotification) return resultOf(message, id);
  }
}

function parseMessage(text: string): JsonObject {
  let message: unknown;
  try {
    message = parseExactly(text);
  } catch {
    throw new Failure("protocol_error", `the reply is not JSON: ${quote(text)}`);
  }
  if (isDeeperThan(MAX_DEPTH, message)) {
    throw new Failure("protocol_error", "the reply is nested too deeply");
  }
  if (!isObject(message)) {
    throw new Failure("protocol_error", `the reply is not an object: ${quote(message)}`);
  }
  return message;
}

function resultOf(reply: JsonObject, id: number): unknown {
  const hasResult = "result" in reply;
  const hasError = "error" in reply;
  const isUnattributedError = hasError && reply.id === null;
  if (reply.jsonrpc !== "2.0") {
    throw new Failure("protocol_error", 'the reply lacks "jsonrpc": "2.0"');
  }
  if (reply.id !== id && !isUnattributedError) {
    throw new Failure("protocol_error", `the reply's id is ${quote(reply.id)}, not ${id}`);
  }
  if (hasResult === hasError) {
    throw new Failure("protocol_error", "the reply needs exactly one of result and error");
  }
  if (hasResult) return reply.result;
  if (!isErrorObject(reply.error)) {
    throw new Failure("protocol_error", `malformed error: ${quote(reply.error)}`);
  }
  throw new Failure("agent_error", `the agent replied with the error ${quote(reply.error)}`);
}

function isErrorObject(error: unknown): boolean {
  return isObject(error) && Number.isInteger(error.code) && typeof error.message === "string";
}
