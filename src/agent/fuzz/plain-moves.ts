import { INITIALIZE, RESET, STEP, type Transport } from "../../protocol/ecp.js";
import { messages, UNKNOWN_METHOD } from "../case/messages.js";
import type { Move } from "../case/move.js";
import { readMessage } from "../record/message.js";

const FIRST_PLAIN_ID = 100_001;

/** The plainest messages that could stand in for others. */
export function plainMoves(input: string, transport: Transport) {
  const plain = messages(FIRST_PLAIN_ID, input);
  const itemsOf = (move: Move) => readMessage(move, transport).items;
  const methodOf = (move: Move) => itemsOf(move)[0]?.method;
  const wantsReply = (move: Move) =>
    itemsOf(move).some(({ kind }) => kind !== "notification" && kind !== "response");

  const callOf = (method: string | undefined): Move => {
    if (method === STEP) return plain.step();
    if (method === INITIALIZE) return plain.initialize();
    return method === RESET ? plain.reset() : plain.unknown();
  };
  /** Like `callOf`, but a notification stays a notification, and a response a response. */
  const ofSameKind = (move: Move): Move => {
    const method = methodOf(move);
    if (wantsReply(move)) return callOf(method);
    if (method === undefined) return plain.json({ jsonrpc: "2.0", id: plain.id(), result: true });
    if (method === STEP) return plain.notification(STEP, { input });
    return plain.notification(method === RESET ? RESET : UNKNOWN_METHOD, {});
  };
  return { itemsOf, methodOf, wantsReply, callOf, ofSameKind };
}

export type PlainMoves = ReturnType<typeof plainMoves>;
