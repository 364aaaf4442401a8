// ECP's three methods. Log with console.error only: over stdio, stdout belongs to the protocol.
import { ErrorCodes, ResponseError } from "vscode-jsonrpc/node";
import { isObject, type JsonObject } from "./json.js";

const MAJOR = 1;
const MINOR = 0;
const VERSION_UNSUPPORTED = -32001;

let turn = 0;

export const methods: Record<string, (params: JsonObject) => unknown> = {
  "agent/initialize"({ protocol_version: offer, config = {} }) {
    if (!isObject(config)) throw invalidParams("config must be an object");
    const version = negotiate(offer);
    turn = 0;
    return {
      name: "example-agent",
      protocol_version: version,
      capabilities: { tool_calls: {}, evaluation_context: {}, reset: {} },
    };
  },

  // This may be async. There is no `usage`: an agent that cannot count tokens leaves it out and
  // does not send zeros.
  "agent/step"({ input }) {
    if (typeof input !== "string") throw invalidParams("input must be a string");
    turn += 1;
    const words = input.match(/\S+/g)?.length ?? 0;
    return {
      status: "done",
      public_output: `You said: ${input}`,
      evaluation_context: `Turn ${turn}. Word count: ${words}.`,
      tool_calls: [{ name: "count_words", arguments: { text: input } }],
    };
  },

  "agent/reset"() {
    turn = 0;
    return true;
  },
};

function negotiate(offer: unknown): string {
  const legacyRuntime = offer === undefined;
  if (legacyRuntime) return `${MAJOR}.${MINOR}`;
  const match = typeof offer === "string" ? /^(0|[1-9]\d*)\.(0|[1-9]\d*)$/.exec(offer) : null;
  if (!match) throw invalidParams('protocol_version must be a string such as "1.0"');
  if (Number(match[1]) !== MAJOR) {
    throw new ResponseError(VERSION_UNSUPPORTED, `This agent speaks ECP ${MAJOR}.x only`);
  }
  return `${MAJOR}.${Math.min(MINOR, Number(match[2]))}`;
}

export function invalidParams(reason: string): ResponseError {
  return new ResponseError(ErrorCodes.InvalidParams, `Invalid params: ${reason}`);
}
