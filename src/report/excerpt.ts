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
const MAX_JOURNAL = 5;
const MAX_STDERR = 5;
const MAX_WIDTH = 200;

/** The part of a record that shows the failure, in a bounded number of bounded lines. */
export function excerpt(record: AgentRecordView | RuntimeRecordView): Row[] {
  return (record.kind === "agent" ? exchange(record) : [...plan(record), ...journal(record)]).map(narrow);
}

export function aftermath({ stderr, exit }: AgentRecordView | RuntimeRecordView): Row[] {
  const lines = visibleLines(stderr).filter((line) => line.trim() !== "");
  const tail = lines.slice(-MAX_STDERR).map((text) => narrow({ label: "stderr", text }));
  return exit === null ? tail : [...tail, narrow({ label: "exit", text: exit })];
}

export function allowedLine(allowed: string[]): string {
  return allowed.join(" or ") || "anything";
}

function exchange({ events }: AgentRecordView): Row[] {
  const rows = events.map(({ direction, text, offending }) => ({
    label: direction,
    text: text.replace(/(?<=[^\r\n])\n$/, ""),
    offending,
  }));
  return around(rows, MAX_EVENTS, "event");
}

function plan({ scenarios, setup, transport, timeout_s }: RuntimeRecordView): Row[] {
  const steps = scenarios.flatMap((scenario, s) =>
    scenario.steps.map((step, index): Row => {
      const place = `${scenarios.length > 1 ? `${s + 1}.` : ""}${index + 1}`;
      const recorded = `recorded ${step.exit_reason ?? "nothing"}`;
      const played = `${step.fault ?? "healthy"}${step.sent ? "" : ", not sent"}`;
      const text = `${played}: allowed ${allowedLine(step.allowed)}, ${recorded}`;
      return { label: `step ${place}`, text, offending: step.offending ? recorded : undefined };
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
  return around(rows, MAX_JOURNAL, "journal line");
}

/** Keeps the offending rows and those nearest to them, or the last rows if none is marked. */
function around(rows: Row[], limit: number, noun: string): Row[] {
  const marked = rows.flatMap((row, index) => (row.offending === undefined ? [] : [index]));
  const anchors = [marked[0], marked.at(-1)].map((index) => index ?? rows.length);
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
  return { ...row, text: cut, offending: offending.slice(0, end - at) };
}

/** Splits text into what comes before the offending part, that part, and the rest. */
export function splitAtMark({ text, offending }: Omit<Row, "label">): [string, string, string] {
  const mark = offending?.replace(/(?<=.)\n$/, "") ?? "";
  const at = text.indexOf(mark);
  return at < 0 || mark === "" ? [text, "", ""] : [text.slice(0, at), mark, text.slice(at + mark.length)];
}
