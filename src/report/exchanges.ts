import type { AgentRecordView } from "./schema.js";

type Event = AgentRecordView["events"][number];

/** One message that was sent, and all that happened before the next. */
export interface Exchange {
  events: Event[];
  /** Undefined for what came before the first message. */
  sent: Event | undefined;
  received: Event[];
  httpStatus: number | undefined;
}

const HTTP_NOTE = /^HTTP (\d{3}), /;

export const isHttpNote = ({ direction, text }: Event) => direction === "note" && HTTP_NOTE.test(text);
export const isMarked = (part: { offending?: string | undefined }) => part.offending !== undefined;

export function exchangesOf({ events }: AgentRecordView): Exchange[] {
  const runs: Event[][] = [];
  for (const event of events) {
    if (event.direction === "sent" || runs.length === 0) runs.push([]);
    runs.at(-1)?.push(event);
  }
  return runs.map((events) => {
    const status = HTTP_NOTE.exec(events.findLast(isHttpNote)?.text ?? "")?.[1];
    return {
      events,
      sent: events.find(({ direction }) => direction === "sent"),
      received: events.filter(({ direction }) => direction === "received"),
      httpStatus: status === undefined ? undefined : Number(status),
    };
  });
}

/** The exchange that provoked the failure. */
export function culpritOf(record: AgentRecordView): Exchange | undefined {
  return exchangesOf(record).find(({ sent }) => sent && isMarked(sent));
}
