import type { Exchange } from "../../agent/record/record.js";
import { MESSAGE_CONTAINERS } from "../../protocol/limits.js";
import type { Entry } from "../recording.js";
import type { RecordedSession } from "./recorded-session.js";
import type { Remarks } from "./remarks.js";

/** Turns the entries of one recording into records. */
export interface EntryReader {
  read(entry: Entry): void;
  finish(): void;
}

export const TOO_COMPLEX = `a message has more than ${MESSAGE_CONTAINERS} arrays and objects, the most that this tool reads`;

/** Only the runtime knows its timeout, so a call that it gave up on is shown, and is no violation. */
export function noteWaiting(
  waiting: Exchange[],
  how: string,
  atMs: number,
  session: RecordedSession,
  remarks: Remarks,
) {
  for (const exchange of waiting) {
    const seconds = ((atMs - exchange.sentMs) / 1000).toFixed(1);
    const when = atMs > exchange.sentMs ? `, as the proxy saw ${seconds} s after the request` : "";
    remarks.show(session.whereIs(exchange), `the runtime gave up on this call: no reply had come when ${how}${when}`);
  }
}
