// An agent that takes, by its seed, each choice that the rulings leave free. It does no I/O: free-agent.ts serves it.
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { rawId, rawParts } from "../../fault-agents/raw-json.js";
import { isEverydayInput } from "../../src/agent/case/everyday.js";
import { shapeOf } from "../../src/protocol/json-shape.js";

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
const NO_METHOD = -32601;
const BAD_PARAMS = -32602;
const OWN_CODES = [-32000, -32603, -32602, 0, 429];
const VERSION = /^(0|[1-9]\d*)\.(0|[1-9]\d*)$/;

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const error = (id, code) => `{"jsonrpc":"2.0","id":${id},"error":{"code":${code},"message":"No"}}`;
const result = (id, value) => `{"result":${JSON.stringify(value)},"id":${id},"jsonrpc":"2.0"}`;

/** Picks one of its arguments. The same seed and text give the same picks, so that a rerun meets the same agent. */
export function picker(seed, text) {
  let rolls = createHash("sha512").update(`${seed} ${text}`).digest();
  return (...options) => {
    if (rolls.length === 0) rolls = createHash("sha512").update(`${seed} again ${text}`).digest();
    const [roll] = rolls;
    rolls = rolls.subarray(1);
    return options[roll % options.length];
  };
}

/**
 * `grade` is the most that it can reach: a `strict` one also breaks `hardened` rules now and then. The function that
 * it returns takes a message's bytes, and gives the replies and whether they belong in an array.
 */
export function freeAgent(seed, grade, transport) {
  const highestMinor = picker(seed, "minor")(0, 12);
  const isGuarded = picker(seed, "guard")(true, false);
  let pick = undefined;
  let initializes = 0;
  let isInitialized = false;
  const lapses = () => grade === "strict" && pick(true, false, false);

  function initialize(id, { protocol_version: offer, config = {} }) {
    const version = typeof offer === "string" ? VERSION.exec(offer) : null;
    if (!isObject(config) || (offer !== undefined && !version)) return refuseParams(id);
    if (transport === "stdio" && initializes > 1 && pick(true, false))
      return pick(error(id, -32002), error(id, INVALID_REQUEST), error(null, INVALID_REQUEST));
    if ((offer === undefined || Object.keys(config).length > 0) && lapses())
      return error(id, BAD_PARAMS);
    const isOtherMajor = version && version[1] !== "1";
    if (isOtherMajor && pick(true, false)) return error(id, -32001);
    isInitialized = true;
    const minor =
      version && !isOtherMajor ? Math.min(highestMinor, Number(version[2])) : highestMinor;
    return result(id, {
      name: "free",
      protocol_version: `1.${minor}`,
      capabilities: pick({}, { tool_calls: {} }),
    });
  }

  function step(id, { input }) {
    if (typeof input !== "string") return lapses() ? refuseParams(id) : error(id, BAD_PARAMS);
    const mayRefuse =
      input !== "hello" && (!isEverydayInput(input, { send: "" }, "hello") || lapses());
    if (mayRefuse && pick(true, false, false)) return error(id, pick(...OWN_CODES));
    return result(id, {
      status: pick("done", "paused"),
      public_output: pick(undefined, null, "", "Done."),
      tool_calls: pick(
        undefined,
        null,
        [],
        [{ name: "a" }],
        [{ name: "a", arguments: { input_tokens: 1.5 } }],
      ),
      usage: pick(undefined, null, {}, { input_tokens: 3, total_tokens: 9, prompt_tokens: 3 }),
      finish_reason: pick(undefined, "stop"),
    });
  }

  const refuseParams = (id) =>
    pick(error(id, pick(...OWN_CODES)), error(pick(id, null), INVALID_REQUEST));

  function call(id, { method, params = {} }) {
    if (isGuarded && !isInitialized && method !== "agent/initialize") return error(id, -32002);
    if (method === "agent/initialize")
      return isObject(params) ? initialize(id, params) : refuseParams(id);
    if (method === "agent/step") return step(id, isObject(params) ? params : {});
    if (method !== "agent/reset") return error(id, NO_METHOD);
    return isObject(params) || pick(true, false) ? result(id, true) : refuseParams(id);
  }

  function answer(message, text, inBatch) {
    if (!isObject(message)) return error(null, INVALID_REQUEST);
    const { id = null, jsonrpc, method, params = {} } = message;
    if (method === "agent/initialize") initializes++;
    if (id !== null && typeof id !== "string" && typeof id !== "number")
      return error(null, INVALID_REQUEST);
    const written = rawId(text) ?? "null";
    const invalid = error(pick(written, null), INVALID_REQUEST);
    if (!("method" in message) && ("result" in message || "error" in message))
      return transport === "http" && !inBatch
        ? undefined
        : pick(undefined, invalid, error(written, NO_METHOD));
    if (typeof method !== "string") return invalid;
    const isNotification = !("id" in message);
    if (jsonrpc !== "2.0") return lapses() ? pick(undefined, call(written, message)) : invalid;
    if ((typeof params !== "object" || params === null) && pick(true, false)) return invalid;
    if (typeof id === "number" && !Number.isSafeInteger(id) && pick(true, false)) return invalid;
    const reply = call(written, message);
    if (!isNotification && id === null && lapses()) return pick(undefined, invalid);
    return isNotification ? undefined : reply;
  }

  return (bytes) => {
    const text = bytes.toString();
    pick = picker(seed, text);
    const one = (reply) => ({ replies: reply === undefined ? [] : [reply], isArray: false });
    const anyError = error(null, pick(PARSE_ERROR, INVALID_REQUEST, -32603));
    if (/^[ \t\r]*$/.test(text) && transport === "stdio") return one(pick(undefined, anyError));
    if (text.trim() === "" && !text.includes("\ufeff"))
      return one(error(null, pick(PARSE_ERROR, INVALID_REQUEST)));
    const isBeyondMust = !isUtf8(bytes) || text.startsWith("\ufeff") || bytes.length > 32 * 1024;
    if (isBeyondMust) return one(pick(undefined, anyError));
    let message;
    try {
      message = JSON.parse(text);
    } catch {
      return one(error(null, PARSE_ERROR));
    }
    const isDeep = shapeOf(text).depth > 32 && (Array.isArray(message) || "id" in message);
    if (isDeep && pick(true, false)) return one(anyError);
    if (!Array.isArray(message) || message.length === 0) return one(answer(message, text, false));
    if (pick(true, false, false)) return one(anyError);
    if (transport === "stdio" && lapses()) return one(undefined);
    const replies = rawParts(text).flatMap(
      (part, index) => answer(message[index], part, true) ?? [],
    );
    return { replies: pick(replies, replies.toReversed()), isArray: true };
  };
}

/** The line or body that holds them. */
export const joined = ({ replies, isArray }) => (isArray ? `[${replies.join(",")}]` : replies[0]);
