import type { Move } from "../case/move.js";
import { Conversation } from "./conversation.js";
import type { AgentRecord, Call, Exchange, Facts, Reply } from "./record.js";

export function toRecord(
  exchanges: Exchange[],
  rest: Omit<AgentRecord, "exchanges" | "calls" | "replies">,
) {
  const calls: Call[] = [];
  const replies: Reply[] = [];
  for (const exchange of exchanges) {
    if (exchange.refusal) replies.push(exchange.refusal);
    for (const call of exchange.calls) {
      calls.push(call);
      replies.push(...call.replies.filter(({ members }) => members));
    }
  }
  return { ...rest, exchanges, calls, replies };
}

/** Whether the move at this place is in flight together with the one before it or after it. */
export function isCrowded(moves: readonly Move[], at: number): boolean {
  const isLast = at === moves.length - 1;
  return moves[at - 1]?.pipelined === true || (!isLast && moves[at]?.pipelined === true);
}

/**
 * The record of moves that no agent has answered: enough to tell their triggers before they are
 * played.
 */
export function unplayed(
  moves: readonly Move[],
  facts: Facts,
  afterInitialize = false,
): AgentRecord {
  const conversation = new Conversation(facts.transport, facts.input);
  if (afterInitialize) conversation.history = { ...conversation.history, initializes: 1 };
  const exchanges = moves.map((move, at) =>
    conversation.send(move, { at, sentMs: 0, isSentinel: false, isCrowded: isCrowded(moves, at) }),
  );
  return toRecord(exchanges, {
    ...facts,
    ending: undefined,
    hasLongWaits: false,
    stderr: "",
    exit: undefined,
  });
}
