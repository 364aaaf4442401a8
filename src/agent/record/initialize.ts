// The kinds of initialize, of which an agent may refuse some.
import { INITIALIZE, parseVersion, type Transport } from "../../protocol/ecp.js";
import { INVALID_REQUEST } from "../../protocol/error-codes.js";
import { membersOf } from "../../protocol/json.js";
import { isAlone, isLoneCall, isMisreadCode, isValidCall } from "./calls.js";
import { paramsOf } from "./message.js";
import type { Call } from "./record.js";

/**
 * An initialize that leaves the agent nothing to object to: major 1 or no version, and no
 * configuration.
 */
export function isPlainInitialize(call: Call): boolean {
  if (call.method !== INITIALIZE || !isLoneCall(call)) return false;
  const offer = paramsOf(call).protocol_version;
  return (offer === undefined || parseVersion(offer)?.major === 1) && !isConfigured(call);
}

/** An initialize with something in its config. */
export function isConfigured(call: Call): boolean {
  return call.method === INITIALIZE && Object.keys(membersOf(paramsOf(call).config)).length > 0;
}

/** An initialize that a stdio agent is free to refuse. */
export function isSecondInitialize(call: Call, transport: Transport): boolean {
  if (call.method !== INITIALIZE || transport !== "stdio") return false;
  return call.exchange.before.initializes > 0 || !isAlone(call);
}

/** Whether the code says "not understood" of a call that the agent has to understand. */
export function misreads(code: unknown, call: Call, transport: Transport): boolean {
  const refusesConfig = code === INVALID_REQUEST && isConfigured(call);
  return (
    isMisreadCode(code) &&
    isValidCall(call) &&
    !isSecondInitialize(call, transport) &&
    !refusesConfig
  );
}
