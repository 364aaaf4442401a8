import type { Action } from "./actions.js";

/** The exit reasons that one call can have. */
const OUTCOMES = ["ok", "timeout", "transport_error", "protocol_error", "agent_error"] as const;
export type CallOutcome = (typeof OUTCOMES)[number];

/** A method of ECP, without its `agent/`. */
export type Method = "initialize" | "step" | "reset";

/** Which messages set a fault off. It sees every message, unparsable ones and notifications too. */
export interface Condition {
  /** Must match the raw text of the line or HTTP body. */
  message?: RegExp;
  /**
   * Must match the HTTP request line and headers: `POST /ecp HTTP/1.1\nname: value\n…`, names in
   * lower case.
   */
  head?: RegExp;
  /** Fires only from this match on, counted from 1. */
  from?: number;
  /** Fires only once an earlier message has matched this. */
  after?: RegExp;
}

/** One way for an agent to misbehave, or to be odd within the rules. */
export interface Fault {
  name: string;
  /** Completes "The agent …". */
  summary: string;
  actions: Action[];
  /** Set if it exists on one transport only. */
  transport?: "stdio" | "http";
  /**
   * Set if it makes sense at one method only. On its own, an agent plays it at `agent/step` unless
   * this says otherwise.
   */
  at?: Method;
  /** Overrides `at` for an agent on its own. */
  when?: Condition;
  /** It is played as soon as the head of a request arrives, without reading the rest. */
  early?: boolean;
  /** What a runtime may make of it. Absent for faults that only test this tool's agent suite. */
  expects?: ExpectedOutcome;
}

export interface ExpectedOutcome {
  /** Faults of one kind ask the same of a runtime. A check names the kind that it plays. */
  kind: string;
  allowed: CallOutcome[];
  /** Allowed too, over HTTP. */
  overHttp?: CallOutcome[];
  /**
   * Allowed too for the step after it; that step need not reach the agent. Without `ok`, these
   * alone are allowed.
   */
  next?: CallOutcome[];
  /** The runtime may give up the whole run. */
  endsRun?: boolean;
  /** It concerns only runtimes that negotiate a version. */
  negotiated?: boolean;
}

export const ANY_OUTCOME: CallOutcome[] = [...OUTCOMES];
export const OK = "ok";
export const TIMEOUT = "timeout";
export const TRANSPORT = "transport_error";
export const PROTOCOL = "protocol_error";
export const AGENT = "agent_error";

type Row = [name: string, summary: string, ...actions: (Action | Action[])[]];

type Heading = ExpectedOutcome & Pick<Fault, "transport" | "at" | "early">;

/**
 * A table of faults for runtimes, one to a row. A heading says what a runtime may make of the rows
 * below it. `shared` holds for all rows.
 */
export function faults(
  shared: Partial<Heading>,
  ...lines: [Heading, ...(Heading | Row)[]]
): Fault[] {
  return underHeadings(lines).map(({ heading = lines[0], row }) => {
    const [name, summary, ...actions] = row;
    const { transport, at, early, ...expects } = { ...shared, ...heading };
    return { name, summary, actions: actions.flat(), transport, at, early, expects };
  });
}

/** Gives each row of a table, which is an array, with the last heading above it. */
export function underHeadings<Line>(lines: Line[]) {
  const isRow = (line: Line): line is Extract<Line, unknown[]> => Array.isArray(line);
  const isHeading = (line: Line): line is Exclude<Line, unknown[]> => !Array.isArray(line);
  return lines.filter(isRow).map((row) => {
    const above = lines.slice(0, lines.indexOf(row));
    return { heading: above.findLast(isHeading), row };
  });
}
