import { culpritOf, type Exchange, exchangesOf, isHttpNote, isMarked } from "./exchanges.js";
import type { AgentRecordView, Failure, RuntimeRecordView } from "./schema.js";
import { counted } from "./summary.js";
import { errorLines, lastWords } from "./stderr.js";

/** One labelled line of an explanation. Its text is raw: each format escapes it in its own way. */
export interface Row {
  label: string;
  text: string;
  /** The part of `text` to mark. */
  offending?: string | undefined;
}

const MAX_EVENTS = 7;
const MAX_STEPS = 6;
const MAX_JOURNAL = 3;
const MAX_WIDTH = 200;
const PLAIN_HANDSHAKE = '"method":"agent/initialize","params":{"protocol_version":"1.0","config":{}}';
const USUAL_RESPONSE = /^HTTP 200, application\/json(; ?charset=utf-8)?$/i;

/** The part of a record that shows the failure, in a bounded number of bounded lines. */
export function excerpt(record: AgentRecordView | RuntimeRecordView): Row[] {
  return (record.kind === "agent" ? exchange(record) : run(record)).map(narrow);
}

export function aftermath({ record, actual }: Failure): Row[] {
  const { stderr, exit } = record;
  const culprit = record.kind === "agent" ? culpritOf(record) : undefined;
  const isSilent = culprit?.received.length === 0 && culprit.httpStatus === undefined;
  // A runtime ends in any case.
  const hasDied = exit !== null && (record.kind === "agent" || actual.includes(exit));
  const lines = hasDied || isSilent ? lastWords(stderr) : errorLines(stderr);
  const rows = lines.map((text) => ({ label: "stderr", text }));
  return (exit === null || actual.includes(exit) ? rows : [...rows, { label: "exit", text: exit }]).map(narrow);
}

export function allowedLine(allowed: string[]): string {
  return allowed.join(" or ") || "anything";
}

/** A step can also offend with the right exit reason, by being late for one. */
export function isMisrecorded(step: RuntimeRecordView["scenarios"][number]["steps"][number]): boolean {
  return step.offending && step.allowed.length > 0 && !step.allowed.includes(step.exit_reason ?? "");
}

function exchange(record: AgentRecordView): Row[] {
  const all = exchangesOf(record);
  const hasMark = ({ events }: Exchange) => events.some(isMarked);
  const wentWell = (each: Exchange) =>
    !hasMark(each) && each.received.length === 1 && each.received.every(({ text }) => text.includes('"result"'));
  // Once the offending reply is in, later requests add nothing. Before it is, only those that went wrong do.
  const reply = all.findLastIndex(({ received }) => received.some(isMarked));
  const last = reply >= 0 ? reply : all.findLastIndex((each) => !wentWell(each));
  const shown = last >= 0 ? all.slice(0, last + 1) : all;
  const [first, ...rest] = shown;
  const hasHandshake = first?.sent?.text.includes(PLAIN_HANDSHAKE) && wentWell(first) && rest.length > 0;
  return around((hasHandshake ? rest : shown).flatMap(rowsOf), MAX_EVENTS, "event");
}

/** An HTTP status shares the row of its body, and is left out if it is the usual one. */
function rowsOf({ events }: Exchange): Row[] {
  return events.flatMap((event, index): Row[] => {
    const { direction, offending } = event;
    const text = event.text.replace(/(?<=[^\r\n])\n$/, "");
    const [before, after] = [events[index - 1], events[index + 1]];
    if (isHttpNote(event)) return after?.direction === "received" ? [] : [{ label: "received", text }];
    const showsStatus = direction === "received" && before && isHttpNote(before) && !USUAL_RESPONSE.test(before.text);
    return [{ label: direction, text: showsStatus ? `${before.text}: ${text}` : text || "(empty)", offending }];
  });
}

function run(record: RuntimeRecordView): Row[] {
  const replies = record.scenarios.flatMap(({ initialize, steps }) => [
    ...(initialize === undefined ? [] : [`at initialize: ${initialize}`]),
    ...steps.flatMap(({ offending, reply }) => (offending && reply !== undefined ? [reply] : [])),
  ]);
  const rows = replies.slice(0, MAX_JOURNAL).map((text) => ({ label: "agent", text }));
  return [...plan(record), ...(rows.length > 0 ? rows : journal(record))];
}

function plan({ scenarios, setup, transport, timeout_s }: RuntimeRecordView): Row[] {
  const steps = scenarios.flatMap((scenario) =>
    scenario.steps.map((step, index): Row => {
      const place = scenarios.length > 1 ? `of ${scenario.name}, ` : "";
      const recorded = `recorded ${step.exit_reason ?? "nothing"}`;
      const played = `${step.fault ?? "healthy"}${step.sent ? "" : ", not sent"}`;
      const text = `${place}${played}: allowed ${allowedLine(step.allowed)}, ${recorded}`;
      const mark = isMisrecorded(step) ? recorded : "";
      return { label: `step ${index + 1}`, text, offending: step.offending ? mark : undefined };
    }),
  );
  const size = `${counted(scenarios.length, "scenario")} over ${transport}, timeout ${timeout_s} s`;
  return [{ label: "plan", text: setup ? `${size}; ${setup}` : size }, ...around(steps, MAX_STEPS, "step")];
}

function journal(record: RuntimeRecordView): Row[] {
  const rows = record.journal.map(({ at_ms, agent, text }) => ({
    label: "journal",
    text: `${Math.round(at_ms)} ms, agent ${agent}: ${text}`,
  }));
  const faults = record.scenarios.flatMap(({ steps }) => steps.flatMap(({ fault }) => fault ?? []));
  return around(rows, MAX_JOURNAL, "journal line", ({ text }) => faults.some((fault) => text.includes(fault)));
}

/** Keeps the first and last rows that matter and those nearest to them, or the last rows if none does. */
function around(rows: Row[], limit: number, noun: string, matters: (row: Row) => boolean = isMarked): Row[] {
  if (rows.length <= limit + 1) return rows;
  const anchors = [rows.findIndex(matters), rows.findLastIndex(matters)].map((at) => (at < 0 ? rows.length : at));
  const distance = (index: number) => Math.min(...anchors.map((anchor) => Math.abs(anchor - index)));
  const kept = [...rows.keys()].sort((a, b) => distance(a) - distance(b)).slice(0, limit);
  const gap = (size: number) => (size > 0 ? [{ label: "", text: `… ${counted(size, noun)} left out` }] : []);
  let next = 0;
  const shown = kept
    .sort((a, b) => a - b)
    .flatMap((index) => {
      const before = gap(index - next);
      next = index + 1;
      return [...before, ...rows.slice(index, next)];
    });
  return [...shown, ...gap(rows.length - next)];
}

/** Cuts a long line down to the part around what offends. */
function narrow(row: Row): Row {
  const { text, offending = "" } = row;
  if (text.length <= MAX_WIDTH) return row;
  const at = text.indexOf(offending);
  const start = at + Math.min(offending.length, MAX_WIDTH / 2) <= MAX_WIDTH ? 0 : at - MAX_WIDTH / 4;
  const end = start + MAX_WIDTH;
  const cut = `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
  return { ...row, text: cut, offending: row.offending?.slice(0, end - at) };
}

/** Splits text into what comes before the offending part, that part, and the rest. */
export function splitAtMark({ text, offending }: Omit<Row, "label">): [string, string, string] {
  const mark = offending?.replace(/(?<=.)\n$/, "") ?? "";
  const at = text.indexOf(mark);
  return at < 0 || mark === "" ? [text, "", ""] : [text.slice(0, at), mark, text.slice(at + mark.length)];
}
