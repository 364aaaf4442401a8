// The rules of JSON-RPC 2.0 that vscode-jsonrpc leaves out: parse errors, invalid requests, batches
// and exact ids.
import { isLosslessNumber, stringify } from "lossless-json";
import { ErrorCodes } from "vscode-jsonrpc/node";
import { dispatch } from "./dispatch.js";
import { isObject, MAX_MESSAGE_BYTES, parseJson, type JsonObject } from "./json.js";

/** The reply to one line or HTTP body, as one line of JSON; undefined if none is due. */
export async function answer(bytes: Uint8Array): Promise<string | undefined> {
  if (bytes.length > MAX_MESSAGE_BYTES) {
    return stringify(invalid(null, `larger than ${MAX_MESSAGE_BYTES} bytes`));
  }
  let message: unknown;
  try {
    message = parseJson(bytes);
  } catch (error) {
    const reason = `Parse error: ${(error as Error).message}`;
    return stringify(failure(null, ErrorCodes.ParseError, reason));
  }
  const reply = Array.isArray(message) ? await answerBatch(message) : await answerOne(message);
  return stringify(reply);
}

async function answerBatch(batch: unknown[]): Promise<JsonObject | JsonObject[] | undefined> {
  if (batch.length === 0) return invalid(null, "the batch is empty");
  const replies = (await Promise.all(batch.map(answerOne))).filter((reply) => reply !== undefined);
  return replies.length > 0 ? replies : undefined;
}

async function answerOne(message: unknown): Promise<JsonObject | undefined> {
  if (!isObject(message)) return invalid(null, "not an object");
  const { jsonrpc, id = null, method, params } = message;
  if (!isId(id)) return invalid(null, "id must be a string, a number or null");
  if (jsonrpc !== "2.0") return invalid(id, 'jsonrpc must be "2.0"');
  if (isResponse(message)) return undefined;
  if (typeof method !== "string") return invalid(id, "method must be a string");
  if (params !== undefined && !isStructured(params)) {
    return invalid(id, "params must be an object or an array");
  }

  const response = await dispatch(method, params);
  const isNotification = !("id" in message);
  return isNotification ? undefined : { ...response, id };
}

function isId(id: unknown): boolean {
  return id === null || typeof id === "string" || typeof id === "number" || isLosslessNumber(id);
}

function isResponse(message: JsonObject): boolean {
  return !("method" in message) && "id" in message && ("result" in message || "error" in message);
}

function isStructured(value: unknown): boolean {
  return isObject(value) || Array.isArray(value);
}

function invalid(id: unknown, reason: string): JsonObject {
  return failure(id, ErrorCodes.InvalidRequest, `Invalid request: ${reason}`);
}

function failure(id: unknown, code: number, message: string): JsonObject {
  return { jsonrpc: "2.0", id, error: { code, message } };
}
