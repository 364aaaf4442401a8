import type { AgentRecordView, RuntimeRecordView } from "./schema.js";
import { counted } from "./standing.js";
import { visibleLines } from "./visible.js";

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
const MAX_STDERR = 6;
const MAX_WIDTH = 200;

/** The part of a record that shows the failure, in a bounded number of bounded lines. */
export function excerpt(record: AgentRecordView | RuntimeRecordView): Row[] {
  return (record.kind === "agent" ? exchange(record) : [...plan(record), ...journal(record)]).map(narrow);
}

export function aftermath({ stderr, exit }: AgentRecordView | RuntimeRecordView): Row[] {
  const lines = visibleLines(stderr).filter((line) => line.trim() !== "");
  // Where a stack trace follows its error, the deeper frames would push the error out of view.
  const isFrame = (line = "") => /^(\s|\\t)+at /.test(line);
  const telling = lines.filter((line, index) => !(isFrame(line) && isFrame(lines[index - 1])));
  const tail = telling.slice(-MAX_STDERR).map((text) => narrow({ label: "stderr", text }));
  return exit === null ? tail : [...tail, narrow({ label: "exit", text: exit })];
}

export function allowedLine(allowed: string[]): string {
  return allowed.join(" or ") || "anything";
}

/** A step can also offend with the right exit reason, by being late for one. */
export function isMisrecorded(step: RuntimeRecordView["scenarios"][number]["steps"][number]): boolean {
  return step.offending && step.allowed.length > 0 && !step.allowed.includes(step.exit_reason ?? "");
}

function exchange({ events }: AgentRecordView): Row[] {
  // Once the offending reply is in, later requests add nothing.
  const reply = events.findLastIndex(({ direction, offending }) => direction === "received" && offending !== undefined);
  const end = events.findIndex(({ direction }, index) => reply >= 0 && index > reply && direction === "sent");
  const rows = events.slice(0, end < 0 ? undefined : end).map(({ direction, text, offending }) => ({
    label: direction,
    text: text.replace(/(?<=[^\r\n])\n$/, ""),
    offending,
  }));
  return around(rows, MAX_EVENTS, "event");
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

export const isMarked = (row: Row) => row.offending !== undefined;

/** Keeps the first and last rows that matter and those nearest to them, or the last rows if none does. */
function around(rows: Row[], limit: number, noun: string, matters = isMarked): Row[] {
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
