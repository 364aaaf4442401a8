// How each message and each reply changes what an agent has been through.
import { INITIALIZE, parseVersion, RESET, STEP } from "../../protocol/ecp.js";
import { VERSION_UNSUPPORTED } from "../../protocol/error-codes.js";
import { membersOf } from "../../protocol/json.js";
import { isEverydayInput } from "../case/everyday.js";
import type { Move } from "../case/move.js";
import { isLoneCall } from "./calls.js";
import { isPlainInitialize } from "./initialize.js";
import { type Item, paramsOf } from "./message.js";
import type { History, Reply } from "./record.js";

export const NO_HISTORY: History = {
  initializes: 0,
  isInitialized: false,
  isReady: false,
  steps: 0,
  wasReset: false,
  isEveryday: true,
};

/** After one item of the move has been sent. */
export function afterSending(
  history: History,
  item: Item,
  move: Move,
  plainInput: string,
): History {
  if (item.method === INITIALIZE) {
    return { ...history, initializes: history.initializes + 1, isReady: false };
  }
  if (item.method === STEP) {
    const isEveryday =
      history.isEveryday && isEverydayInput(paramsOf(item).input, move, plainInput);
    return { ...history, steps: history.steps + 1, isEveryday };
  }
  return item.method === RESET && !history.wasReset ? { ...history, wasReset: true } : history;
}

/** `isToLatest` says that nothing has been sent since the message that it answers. */
export function afterReply(history: History, reply: Reply, isToLatest: boolean): History {
  const { call, isError, result } = reply;
  const next = call.method === INITIALIZE ? afterInitialize(history, reply) : history;
  if (isError) return withEveryday(next, false);
  // A reset clears only what was sent before it.
  const clears = call.method === RESET && isToLatest && isLoneCall(call) && result !== undefined;
  return clears ? withEveryday(next, true) : next;
}

export function withEveryday(history: History, isEveryday: boolean): History {
  return history.isEveryday === isEveryday ? history : { ...history, isEveryday };
}

function afterInitialize(history: History, { call, result, code }: Reply): History {
  const isInitialized =
    result !== undefined || (history.isInitialized && code !== VERSION_UNSUPPORTED);
  const major = parseVersion(membersOf(result).protocol_version)?.major ?? 1;
  const isReady = result !== undefined && major === 1 && isPlainInitialize(call);
  return { ...history, isInitialized, isReady };
}
