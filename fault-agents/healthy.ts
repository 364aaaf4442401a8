import { CURRENT_VERSION, parseVersion } from "../src/protocol/ecp.js";
import { isArray, isObject, type JsonObject, parseJson } from "../src/protocol/json.js";
import { rawId, rawParts } from "./raw-json.js";

/** What a conformant agent makes of one message. */
export interface Answer {
  /** Empty if no reply is due. */
  reply: string;
  /** The reply's id and result, each as JSON text. */
  id: string;
  result: string;
  request?: JsonObject;
}

type Outcome = { result: unknown } | { error: { code: number; message: string } };

export const INITIALIZE_RESULT = {
  name: "ecp-fault-agent",
  protocol_version: CURRENT_VERSION,
  capabilities: {},
};

const error = (code: number, message: string): Outcome => ({ error: { code, message } });
const INVALID_REQUEST = error(-32600, "Invalid Request");
const INVALID_PARAMS = error(-32602, "Invalid params");

/** `text` is undefined for bytes that are not UTF-8. */
export function answer(text: string | undefined): Answer {
  const message = text === undefined ? undefined : parseJson(text);
  if (text === undefined || message === undefined) {
    return replying("null", error(-32700, "Parse error"));
  }
  if (!isArray(message) || message.length === 0) return answerOne(message, text);
  const replies = rawParts(text)
    .map((part, index) => answerOne(message[index], part).reply)
    .filter((reply) => reply !== "");
  return { reply: replies.length > 0 ? `[${replies.join(",")}]` : "", id: "null", result: "null" };
}

export function replying(id: string, outcome: Outcome): Answer {
  const result = JSON.stringify("result" in outcome ? outcome.result : null);
  const member =
    "result" in outcome ? `"result":${result}` : `"error":${JSON.stringify(outcome.error)}`;
  return { reply: `{"jsonrpc":"2.0","id":${id},${member}}`, id, result };
}

function answerOne(request: unknown, text: string): Answer {
  if (!isObject(request)) return replying("null", INVALID_REQUEST);
  const { jsonrpc, id = null, method, params = {} } = request;
  if (id !== null && typeof id !== "string" && typeof id !== "number") {
    return replying("null", INVALID_REQUEST);
  }
  const writtenId = rawId(text);
  const idText = writtenId ?? "null";
  const isResponse = method === undefined && ("result" in request || "error" in request);
  if (isResponse) return { reply: "", id: idText, result: "null" };
  if (jsonrpc !== "2.0" || typeof method !== "string" || !(isObject(params) || isArray(params))) {
    return { ...replying(idText, INVALID_REQUEST), request };
  }
  const answered = { ...replying(idText, call(method, params)), request };
  const isNotification = writtenId === undefined;
  return isNotification ? { ...answered, reply: "" } : answered;
}

function call(method: string, params: JsonObject | unknown[]): Outcome {
  switch (method) {
    case "agent/initialize":
      return isObject(params) ? initialize(params) : INVALID_PARAMS;
    case "agent/step":
      if (!isObject(params) || typeof params.input !== "string") return INVALID_PARAMS;
      return { result: { status: "done", public_output: params.input } };
    case "agent/reset":
      return { result: true };
    default:
      return error(-32601, "Method not found");
  }
}

function initialize({ protocol_version = CURRENT_VERSION, config = {} }: JsonObject): Outcome {
  const offer = parseVersion(protocol_version);
  if (!offer || !isObject(config)) return INVALID_PARAMS;
  return offer.major === 1 ? { result: INITIALIZE_RESULT } : error(-32001, "VERSION_UNSUPPORTED");
}
