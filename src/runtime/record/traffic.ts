// Reads what really happened, from the journal of the fault agents.
import type { JournalEntry } from "../../../fault-agents/journal.js";
import { isObject, type JsonObject, membersOf, parseJson } from "../../protocol/json.js";

/** A line or an HTTP request that reached an agent. */
export type Received = Extract<JournalEntry, { event: "received" }> & {
  /** Its place in the journal. */
  order: number;
  /** Undefined unless it is a JSON object. */
  message: JsonObject | undefined;
  /** How many initializes and resets its agent had answered by then. */
  answered: { initializes: number; resets: number };
  /** When the agent began its first answer, and that entry's place in the journal. */
  replied?: { at: number; order: number };
};

export function receivedIn(journal: JournalEntry[]): Received[] {
  const received: Received[] = [];
  /** By agent and key. */
  const unanswered = new Map<string, Received[]>();
  const answeredByAgent = new Map<number, Received["answered"]>();
  for (const [order, entry] of journal.entries()) {
    if (entry.event === "started" || entry.event === "wrote") continue;
    const key = `${entry.agent} ${entry.key ?? ""}`;
    const waiting = unanswered.get(key) ?? [];
    const answered = answeredByAgent.get(entry.agent) ?? { initializes: 0, resets: 0 };

    if (entry.event === "received") {
      const json = parseJson(entry.text);
      const request = { ...entry, order, answered, message: isObject(json) ? json : undefined };
      received.push(request);
      if (entry.key !== undefined) unanswered.set(key, [...waiting, request]);
      continue;
    }

    const request = waiting.shift();
    if (!request) continue;
    request.replied = { at: entry.at, order };
    answeredByAgent.set(entry.agent, {
      initializes: answered.initializes + (isInitialize(request) ? 1 : 0),
      resets: answered.resets + (isReset(request) ? 1 : 0),
    });
  }
  return received;
}

export const isInitialize = ({ message }: Received): boolean =>
  message?.method === "agent/initialize";
export const isReset = ({ message }: Received): boolean => message?.method === "agent/reset";
export const isStep = ({ message, partial }: Received): boolean =>
  message?.method === "agent/step" || !!partial;

/** What the request's agent had received before it. */
export function historyOf(request: Received, received: Received[]): Received[] {
  return received.filter(({ agent, order }) => agent === request.agent && order < request.order);
}

/** The end of a history, from after its last step. */
export const sinceLastStep = (history: Received[]): Received[] =>
  history.slice(history.findLastIndex(isStep) + 1);

/** Each request to the agent whose id was used before, with the last request that had it. */
export function repeatedIdsOf(
  agent: number | undefined,
  received: Received[],
): { request: Received; earlier: Received }[] {
  const lastUses = new Map<unknown, Received>();
  return received.flatMap((request) => {
    const id = request.message?.id;
    if (request.agent !== agent || id === undefined) return [];
    const earlier = lastUses.get(id);
    lastUses.set(id, request);
    return earlier ? [{ request, earlier }] : [];
  });
}

export const paramsOf = ({ message }: Received): JsonObject => membersOf(message?.params);

export function headerOf({ head = "" }: Received, name: string): string | undefined {
  return new RegExp(`^${name}: (.*)`, "m").exec(head)?.[1];
}
