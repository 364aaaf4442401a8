import { CURRENT_VERSION, INITIALIZE, RESET, STEP } from "../../protocol/ecp.js";
import type { Move } from "./move.js";

export const UNKNOWN_METHOD = "agent/no-such-method";

/**
 * Builds the messages of a case. Each request gets an id of its own, so that a late reply is never
 * mistaken.
 */
export function messages(firstId: number, input: string) {
  let nextId = firstId;
  const id = () => nextId++;
  const json = (value: unknown): Move => ({ send: JSON.stringify(value) });
  const envelope = (method: string, params?: unknown) => ({
    jsonrpc: "2.0",
    id: id(),
    method,
    params,
  });
  const request = (method: string, params?: unknown) => json(envelope(method, params));
  return {
    /** What --input says. */
    input,
    id,
    json,
    envelope,
    request,
    /** Exactly this text, or these parts. */
    raw: (send: Move["send"]): Move => ({ send }),
    notification: (method: string, params?: unknown) => json({ jsonrpc: "2.0", method, params }),
    initialize: (params: unknown = { protocol_version: CURRENT_VERSION, config: {} }) =>
      request(INITIALIZE, params),
    step: (text = input) => request(STEP, { input: text }),
    reset: () => request(RESET, {}),
    unknown: (params: unknown = {}) => request(UNKNOWN_METHOD, params),
    /** A reset whose id is this JSON text. */
    withId: (idText: string): Move => ({
      send: `{"jsonrpc":"2.0","id":${idText},"method":"${RESET}","params":{}}`,
    }),
    /** A request whose params are this text, or these parts. */
    withParams: (method: string, ...params: Exclude<Move["send"], string>): Move => ({
      send: [`{"jsonrpc":"2.0","id":${id()},"method":"${method}","params":`, ...params, "}"],
    }),
  };
}

export type Messages = ReturnType<typeof messages>;
