// Reads what really happened, from the journal of the fault agents.
import type { JournalEntry } from "../../../fault-agents/script.js";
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
  const unanswered = new Map<string, Received[]>();
  const counts = new Map<number, Received["answered"]>();
  return journal.flatMap((entry, order) => {
    if (entry.event === "started" || entry.event === "wrote") return [];
    const key = `${entry.agent} ${entry.key ?? ""}`;
    const answered = counts.get(entry.agent) ?? { initializes: 0, resets: 0 };
    if (entry.event !== "received") {
      const request = unanswered.get(key)?.shift();
      if (!request) return [];
      request.replied = { at: entry.at, order };
      if (isInitialize(request))
        counts.set(entry.agent, { ...answered, initializes: answered.initializes + 1 });
      if (isReset(request)) counts.set(entry.agent, { ...answered, resets: answered.resets + 1 });
      return [];
    }
    const message = parseJson(entry.text);
    const request: Received = {
      ...entry,
      order,
      answered,
      message: isObject(message) ? message : undefined,
    };
    if (entry.key !== undefined) unanswered.set(key, [...(unanswered.get(key) ?? []), request]);
    return [request];
  });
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
