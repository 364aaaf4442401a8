import type { AgentRecordView, Failure, RuntimeRecordView, ScenarioView } from "./schema.js";
import { errorLines, lastWords } from "./stderr.js";
import { clip, counted } from "./text.js";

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

export const isMarked = (part: { offending?: string | undefined }) => part.offending !== undefined;

/** The part of a record that shows the failure, in a bounded number of bounded lines. */
export function excerpt(record: AgentRecordView | RuntimeRecordView): Row[] {
  return (record.kind === "agent" ? traffic(record) : run(record)).map(narrow);
}

/** The message that provoked the failure, and how it was delivered. */
export function sentIn({ record }: Failure): string | undefined {
  const events = record.kind === "agent" ? record.events : [];
  const at = events.findIndex((event) => event.direction === "sent" && isMarked(event));
  const [sent, next] = [events[at], events[at + 1]];
  return sent && clip(textOf(sent), MAX_WIDTH / 2) + (next?.delivery ? ` (${next.text})` : "");
}

/** What the target wrote to stderr, and how it ended. */
export function aftermath({ record: { kind, stderr, exit }, cause, actual }: Failure): Row[] {
  // A runtime ends in any case.
  const hasStopped =
    (kind === "agent" && exit !== null) || ["crash", "no-reply", "abort"].includes(cause ?? "");
  const lines = hasStopped ? lastWords(stderr) : errorLines(stderr);
  const rows = lines.map((text) => ({ label: "stderr", text }));
  return (
    exit === null || actual.includes(exit) ? rows : [...rows, { label: "exit", text: exit }]
  ).map(narrow);
}

export function allowedLine(allowed: string[]): string {
  return allowed.join(" or ") || "anything";
}

/** A step can also offend with the right exit reason, by being late for one. */
export function isMisrecorded(step: ScenarioView["steps"][number]): boolean {
  return (
    step.offending && step.allowed.length > 0 && !step.allowed.includes(step.exit_reason ?? "")
  );
}

function traffic({ events }: AgentRecordView): Row[] {
  // Once the offending reply is in, later requests add nothing.
  const reply = events.findLastIndex((event) => event.direction === "received" && isMarked(event));
  const end =
    reply < 0
      ? -1
      : events.findIndex(({ direction }, index) => index > reply && direction === "sent");
  const shown = (end < 0 ? events : events.slice(0, end)).filter(({ usual }) => !usual);
  const rows = shown.map((event) => ({
    label: event.direction,
    text: textOf(event),
    offending: event.offending,
  }));
  return nearMarks(rows, MAX_EVENTS, "event");
}

const textOf = ({ text }: { text: string }) => text.replace(/(?<=[^\r\n])\n$/, "") || "(empty)";

function run(record: RuntimeRecordView): Row[] {
  const hasOffender = record.scenarios.some(({ steps }) =>
    steps.some(({ offending }) => offending),
  );
  const replies = record.scenarios.flatMap(({ initialize, steps }) => [
    ...(initialize === undefined ? [] : [`at initialize: ${initialize}`]),
    ...steps
      .filter(({ offending, fault }) => (hasOffender ? offending : fault))
      .flatMap(({ reply }) => reply ?? []),
  ]);
  const rows = replies.slice(0, MAX_JOURNAL).map((text) => ({ label: "agent", text }));
  const journal = record.journal.map(({ at_ms, agent, text }) => ({
    label: "journal",
    text: `${Math.round(at_ms)} ms, agent ${agent}: ${text}`,
  }));
  return [
    ...plan(record),
    ...(rows.length > 0 ? rows : nearMarks(journal, MAX_JOURNAL, "journal line")),
  ];
}

function plan({ scenarios, setup, transport, timeout_s }: RuntimeRecordView): Row[] {
  const steps = scenarios.flatMap((scenario) =>
    scenario.steps.map((step, index): Row => {
      const place = scenarios.length > 1 ? `in ${scenario.name}, ` : "";
      const recorded = `recorded ${step.exit_reason ?? "nothing"}`;
      const played = `${step.fault ?? "healthy"}${step.sent ? "" : ", not sent"}`;
      const text = `${place}${played}: allowed ${allowedLine(step.allowed)}, ${recorded}`;
      const mark = isMisrecorded(step) ? recorded : "";
      return {
        label: `step ${step.number ?? index + 1}`,
        text,
        offending: step.offending ? mark : undefined,
      };
    }),
  );
  const size = `${counted(scenarios.length, "scenario")} over ${transport}, timeout ${timeout_s} s`;
  return [
    { label: "plan", text: setup ? `${size}; ${setup}` : size },
    ...nearMarks(steps, MAX_STEPS, "step"),
  ];
}

/** Keeps the first and last marked rows and those nearest to them, or the last rows if none is marked. */
function nearMarks(rows: Row[], limit: number, noun: string): Row[] {
  if (rows.length <= limit + 1) return rows;
  const anchors = [rows.findIndex(isMarked), rows.findLastIndex(isMarked)].map((at) =>
    at < 0 ? rows.length : at,
  );
  const distance = (index: number) =>
    Math.min(...anchors.map((anchor) => Math.abs(anchor - index)));
  const nearest = [...rows.keys()].sort((a, b) => distance(a) - distance(b)).slice(0, limit);
  // The end of the rows counts as a place too, since some may be left out before it.
  return [...nearest.sort((a, b) => a - b), rows.length].flatMap((place, n, places) => {
    const gap = place - (places[n - 1] ?? -1) - 1;
    const note = gap > 0 ? [{ label: "", text: `… ${counted(gap, noun)} left out` }] : [];
    return [...note, ...rows.slice(place, place + 1)];
  });
}

/** Cuts a long line down to the part around what offends. */
function narrow(row: Row): Row {
  const { text, offending = "" } = row;
  if (text.length <= MAX_WIDTH) return row;
  const at = text.indexOf(offending);
  const start =
    at + Math.min(offending.length, MAX_WIDTH / 2) <= MAX_WIDTH ? 0 : at - MAX_WIDTH / 4;
  const end = start + MAX_WIDTH;
  const cut = `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
  return { ...row, text: cut, offending: row.offending?.slice(0, end - at) };
}

/** Splits text into what comes before the offending part, that part, and the rest. */
export function splitAtMark({ text, offending }: Omit<Row, "label">): [string, string, string] {
  const mark = offending?.replace(/(?<=.)\n$/, "") ?? "";
  const at = text.indexOf(mark);
  return at < 0 || mark === ""
    ? [text, "", ""]
    : [text.slice(0, at), mark, text.slice(at + mark.length)];
}
