import { isUtf8 } from "node:buffer";
import { INITIALIZE, parseVersion, STEP, type Transport } from "../../protocol/ecp.js";
import { type JsonShape, shapeOf } from "../../protocol/json-shape.js";
import { isArray, isObject, type JsonObject, membersOf, parseJson } from "../../protocol/json.js";
import { ANSWERABLE } from "../../protocol/limits.js";
import { bytesOf, type Move } from "../case/move.js";
import { type Id, idsOf } from "./id.js";

/** What one JSON-RPC item is, going by its bytes alone. */
export interface Item {
  kind:
    | "request"
    | "notification"
    | "response"
    | "invalid" // JSON, but none of the above
    | "wrong-version" // would be a request or a notification, but for its `jsonrpc` member
    | "empty-batch"
    | "unparsable"
    | "blank"
    | "get";
  id?: Id | undefined;
  method?: string;
  /** The whole item, if it is an object. */
  members?: JsonObject;
  /**
   * For an ECP method: whether its params are as the spec says. `doubtful` ones may be served or
   * refused.
   */
  params?: "good" | "doubtful" | "bad";
}

/** What makes a message one that an agent need only survive, and need not answer. */
export type Hazard = "bom" | "invalid-utf8" | "lone-surrogate" | "nan" | "too-large" | "too-deep";

export interface Message extends JsonShape {
  bytes: Buffer;
  text: string;
  isJson: boolean;
  isBatch: boolean;
  hazards: Hazard[];
  items: Item[];
}

const ESCAPES = /\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)/gi;

/** Python writes NaN and Infinity for numbers that JSON lacks. */
export const withoutNan = (text: string): string =>
  text.replace(/([:,[]\s*)(?:NaN|-?Infinity)(?=\s*[,\]}])/g, "$1null");

export function readMessage(move: Move, transport: Transport): Message {
  const bytes = bytesOf(move);
  const whole = bytes.toString();
  const text = whole.startsWith("\ufeff") ? whole.slice(1) : whole;
  const shape = shapeOf(text);
  const strict = parseJson(text);
  const mended = strict === undefined ? withoutNan(text) : text;
  const value = mended === text ? strict : parseJson(mended);

  const hazards: Hazard[] = [];
  if (text !== whole) hazards.push("bom");
  if (typeof move.send !== "string" && !isUtf8(bytes)) hazards.push("invalid-utf8");
  if (/\\ud/i.test(text) && [...text.matchAll(ESCAPES)].some(([, lone]) => lone)) {
    hazards.push("lone-surrogate");
  }
  if (value !== strict) hazards.push("nan");
  if (bytes.length > ANSWERABLE.bytes) hazards.push("too-large");
  if (shape.depth > ANSWERABLE.depth) hazards.push("too-deep");

  const isBatch = isArray(value) && value.length > 0;
  const items =
    move.http?.method === "GET" ? [{ kind: "get" } as const] : itemsOf(text, value, transport);
  // A runtime sends a step of the user's manifest whatever it holds, and waits for the reply.
  if (move.where !== undefined) hazards.length = 0;
  const { depth, containers, spacing } = shape;
  return {
    depth,
    containers,
    spacing,
    bytes,
    text,
    isJson: value !== undefined,
    isBatch,
    hazards,
    items,
  };
}

function itemsOf(text: string, value: unknown, transport: Transport): Item[] {
  if (value === undefined) {
    return [{ kind: transport === "stdio" && /^[ \t\r]*$/.test(text) ? "blank" : "unparsable" }];
  }
  if (isArray(value) && value.length === 0) return [{ kind: "empty-batch" }];
  const ids = idsOf(text, value);
  return (isArray(value) ? value : [value]).map((item, index) => toItem(item, ids[index]));
}

function toItem(members: unknown, id: Id | undefined): Item {
  if (!isObject(members)) return { kind: "invalid" };
  const { method } = members;
  if (!("method" in members) && ("result" in members || "error" in members)) {
    return { kind: "response", id, members };
  }
  if (typeof method !== "string") return { kind: "invalid", id, members };
  const params = judgeParams(method, members.params);
  return { kind: kindOfCall(members, id), id, method, members, params };
}

/** For an object with a method. */
function kindOfCall({ jsonrpc }: JsonObject, id: Id | undefined): Item["kind"] {
  if (id?.type === "illegal") return "invalid";
  if (jsonrpc !== "2.0") return "wrong-version";
  return id ? "request" : "notification";
}

function judgeParams(method: string, params: unknown): NonNullable<Item["params"]> {
  if (params === undefined) {
    if (method === STEP) return "bad";
    return method === INITIALIZE ? "doubtful" : "good";
  }
  if (params === null) return method === STEP ? "bad" : "doubtful";
  // A server whose methods all take an object may say so before it looks the method up.
  if (isArray(params)) return method === STEP && params.length === 0 ? "bad" : "doubtful";
  if (!isObject(params)) return "bad";
  if (method === STEP) return typeof params.input === "string" ? "good" : "bad";
  if (method !== INITIALIZE) return "good";
  const { protocol_version: offer, config = {} } = params;
  return (offer === undefined || parseVersion(offer)) && isObject(config) ? "good" : "doubtful";
}

/** The params of an item, if they are an object. */
export const paramsOf = ({ members }: Item): JsonObject => membersOf(members?.params);
