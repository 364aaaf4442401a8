import { isUtf8 } from "node:buffer";
import { send } from "./actions.js";
import type { Fault } from "./fault.js";
import { type Answer, answer } from "./healthy.js";
import type { Reaction } from "./run-actions.js";

export interface Incoming {
  bytes: Buffer;
  /** The HTTP request line and headers. */
  head?: string;
  /** The rest of the line has not arrived yet. */
  partial?: boolean;
}

/** Decides what an agent does about each message. */
export interface Responder {
  timeoutMs: number;
  /** Undefined for a partial message that should be read to its end. */
  respond(incoming: Incoming): (Reaction & { fault?: Fault | undefined }) | undefined;
}

export function read({ bytes }: Incoming): { message: string; healthy: Answer } {
  const message = bytes.toString();
  return { message, healthy: answer(isUtf8(bytes) ? message : undefined) };
}

/**
 * An agent on its own, which plays one fault whenever its trigger fires. It times itself as the
 * reference runtime does.
 */
export function standaloneResponder(fault: Fault | undefined): Responder {
  const timeoutMs = 1000 * (Number(process.env.ECP_RPC_TIMEOUT) || 30);
  let matches = 0;
  let armed = fault?.when?.after === undefined;

  const fires = ({ when, at = "step" }: Fault, message: string, healthy: Answer, head = "") => {
    if (!when) return healthy.request?.method === `agent/${at}`;
    const matched = armed && has(message, when.message) && has(head, when.head);
    armed ||= has(message, when.after);
    if (!matched) return false;
    matches++;
    return matches >= (when.from ?? 1);
  };

  return {
    timeoutMs,
    respond(incoming) {
      const { bytes, head, partial } = incoming;
      const isEarlyStep = fault?.early === true && bytes.includes("agent/step");
      if (partial && !isEarlyStep) return undefined;
      const { message, healthy } = read(incoming);
      if (fault && (partial || fires(fault, message, healthy, head))) {
        return { actions: fault.actions, fault, message, healthy, timeoutMs };
      }
      // A blank line is no message, though an empty HTTP body is a bad one.
      const isBlankLine = head === undefined && /^[ \t\r]*$/.test(message);
      return { actions: isBlankLine ? [] : [send()], message, healthy, timeoutMs };
    },
  };
}

const has = (text: string, pattern: RegExp | undefined) =>
  pattern === undefined || text.search(pattern) >= 0;
