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
export function excerpt({ record, actual }: Pick<Failure, "record" | "actual">): Row[] {
  const rows = record.kind === "agent" ? trafficRows(record) : launchRows(record);
  const repeatsActual = ({ label, text }: Row) => label === "note" && text === actual;
  return rows.filter((row) => !repeatsActual(row)).map(narrow);
}

/** The message that provoked the failure, and how it was delivered. */
export function sentIn({ record }: Failure): string | undefined {
  const events = record.kind === "agent" ? record.events : [];
  const at = events.findIndex((event) => event.direction === "sent" && isMarked(event));
  const sent = events[at];
  if (!sent) return undefined;
  const text = clip(textOf(sent), MAX_WIDTH / 2);
  const next = events[at + 1];
  return next?.delivery ? `${text} (${next.text})` : text;
}

/** What the target wrote to stderr, and how it ended. */
export function stderrAndExit({ record, cause = "", actual }: Failure): Row[] {
  const { kind, stderr, exit } = record;
  // A runtime ends in any case, so only an agent's exit tells of trouble.
  const hasAgentExited = kind === "agent" && exit !== null;
  const hasStopped = hasAgentExited || ["crash", "no-reply", "abort"].includes(cause);
  const lines = hasStopped ? lastWords(stderr) : errorLines(stderr);
  const rows = lines.map((text) => ({ label: "stderr", text }));
  if (exit !== null && !actual.includes(exit)) rows.push({ label: "exit", text: exit });
  return rows.map(narrow);
}

export function allowedLine(allowed: string[]): string {
  return allowed.join(" or ") || "anything";
}

/** Whether its exit reason is the fault. A step with an allowed one can fail too, by being late. */
export function isMisrecorded(step: ScenarioView["steps"][number]): boolean {
  return (
    step.offending && step.allowed.length > 0 && !step.allowed.includes(step.exit_reason ?? "")
  );
}

function trafficRows({ events }: AgentRecordView): Row[] {
  const rows = upToOffendingReply(events)
    .filter(({ usual }) => !usual)
    .map((event) => ({ label: event.direction, text: textOf(event), offending: event.offending }));
  return nearMarks(rows, MAX_EVENTS, "event");
}

/** Once the offending reply is in, later requests add nothing. */
function upToOffendingReply(events: AgentRecordView["events"]): AgentRecordView["events"] {
  const reply = events.findLastIndex((event) => event.direction === "received" && isMarked(event));
  if (reply < 0) return events;
  const nextRequest = events.findIndex(({ direction }, at) => at > reply && direction === "sent");
  return nextRequest < 0 ? events : events.slice(0, nextRequest);
}

function textOf({ text }: { text: string }): string {
  return text.replace(/(?<=[^\r\n])\n$/, "") || "(empty)";
}

/** The plan, and then what the fault agent did. Where that is not known, the journal stands in. */
function launchRows(record: RuntimeRecordView): Row[] {
  const replies = faultyRepliesIn(record).slice(0, MAX_JOURNAL);
  if (replies.length > 0) {
    return [...planRows(record), ...replies.map((text) => ({ label: "agent", text }))];
  }
  const journal = record.journal.map(({ at_ms, agent, text }) => ({
    label: "journal",
    text: `${Math.round(at_ms)} ms, agent ${agent}: ${text}`,
  }));
  return [...planRows(record), ...nearMarks(journal, MAX_JOURNAL, "journal line")];
}

/** The replies to the offending steps, or to every step with a fault if no single step offends. */
function faultyRepliesIn({ scenarios }: RuntimeRecordView): string[] {
  const hasOffender = scenarios.some(({ steps }) => steps.some(({ offending }) => offending));
  const replies: string[] = [];
  for (const { initialize, steps } of scenarios) {
    if (initialize !== undefined) replies.push(`at initialize: ${initialize}`);
    for (const { offending, fault, reply } of steps) {
      const matters = hasOffender ? offending : fault;
      if (matters && reply !== undefined) replies.push(reply);
    }
  }
  return replies;
}

function planRows({ scenarios, setup, transport, timeout_s }: RuntimeRecordView): Row[] {
  const steps = scenarios.flatMap(({ name, steps }) => {
    const place = scenarios.length > 1 ? `in ${name}, ` : "";
    return steps.map((step, index) => stepRow(step, step.number ?? index + 1, place));
  });
  const size = `${counted(scenarios.length, "scenario")} over ${transport}, timeout ${timeout_s} s`;
  return [
    { label: "plan", text: setup ? `${size}; ${setup}` : size },
    ...nearMarks(steps, MAX_STEPS, "step"),
  ];
}

function stepRow(step: ScenarioView["steps"][number], number: number, place: string): Row {
  const recorded = `recorded ${step.exit_reason ?? "nothing"}`;
  const played = `${step.fault ?? "healthy"}${step.sent ? "" : ", not sent"}`;
  const mark = isMisrecorded(step) ? recorded : "";
  return {
    label: `step ${number}`,
    text: `${place}${played}: allowed ${allowedLine(step.allowed)}, ${recorded}`,
    offending: step.offending ? mark : undefined,
  };
}

/**
 * Keeps the first and last marked rows and those nearest to them, or the last rows if none is
 * marked.
 */
function nearMarks(rows: Row[], limit: number, noun: string): Row[] {
  // Saying that one row is left out would take as much room as that row.
  if (rows.length <= limit + 1) return rows;
  const anchors = rows.some(isMarked)
    ? [rows.findIndex(isMarked), rows.findLastIndex(isMarked)]
    : [rows.length];
  const distance = (index: number) =>
    Math.min(...anchors.map((anchor) => Math.abs(anchor - index)));
  const nearestFirst = [...rows.keys()].sort((a, b) => distance(a) - distance(b));
  const kept = new Set(nearestFirst.slice(0, limit));

  const shown: Row[] = [];
  let leftOut = 0;
  const noteGap = () => {
    if (leftOut > 0) shown.push({ label: "", text: `… ${counted(leftOut, noun)} left out` });
    leftOut = 0;
  };
  for (const [index, row] of rows.entries()) {
    if (kept.has(index)) {
      noteGap();
      shown.push(row);
    } else {
      leftOut++;
    }
  }
  noteGap();
  return shown;
}

/** Cuts a long line down to the part around what offends. */
function narrow(row: Row): Row {
  const { text, offending = "" } = row;
  if (text.length <= MAX_WIDTH) return row;
  const at = text.indexOf(offending);
  const showsFromStart = at + Math.min(offending.length, MAX_WIDTH / 2) <= MAX_WIDTH;
  const start = showsFromStart ? 0 : at - MAX_WIDTH / 4;
  const end = start + MAX_WIDTH;
  const cut = `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
  return { ...row, text: cut, offending: row.offending?.slice(0, end - at) };
}

/** Splits text into what comes before the offending part, that part, and the rest. */
export function splitAtMark({ text, offending }: Omit<Row, "label">): [string, string, string] {
  const mark = offending?.replace(/(?<=.)\n$/, "") ?? "";
  const at = text.indexOf(mark);
  if (at < 0 || mark === "") return [text, "", ""];
  return [text.slice(0, at), mark, text.slice(at + mark.length)];
}
