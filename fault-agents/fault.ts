import type { Action } from "./actions.js";

/** The exit reasons that one call can earn. */
export type CallOutcome = "ok" | "timeout" | "transport_error" | "protocol_error" | "agent_error";

/** Which messages set a fault off. It sees every message, unparsable ones and notifications too. */
export interface Condition {
  /** Must match the raw text of the line or HTTP body. */
  message?: RegExp;
  /** Must match the HTTP request line and headers: `POST /ecp HTTP/1.1\nname: value\n…`, names in lower case. */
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
  /** Set if it makes sense at one method only. On its own, an agent plays it at `agent/step` unless this says otherwise. */
  at?: "initialize" | "step";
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
  /** Allowed too for the step after it; that step need not reach the agent. Without `ok`, these alone are allowed. */
  next?: CallOutcome[];
  /** The runtime may give up the whole run. */
  endsRun?: boolean;
  /** It concerns only runtimes that negotiate a version. */
  negotiated?: boolean;
}

export const [OK, TIMEOUT, TRANSPORT, PROTOCOL, AGENT] = [
  "ok",
  "timeout",
  "transport_error",
  "protocol_error",
  "agent_error",
] as const;
export const ANY_OUTCOME: CallOutcome[] = [OK, TIMEOUT, TRANSPORT, PROTOCOL, AGENT];

type Row = [name: string, summary: string, ...actions: Action[]];

/** Faults that share an expected outcome, one to a row. */
export function faults(shared: ExpectedOutcome & Pick<Fault, "transport" | "at" | "early">, ...rows: Row[]): Fault[] {
  const { transport, at, early, ...expects } = shared;
  return rows.map(([name, summary, ...actions]) => ({ name, summary, actions, transport, at, early, expects }));
}
