import type { Act } from "./acts.js";
import type { Fault, Trigger } from "./fault.js";

/** A fault for the agent suite to catch, or an oddity for it to accept. */
export interface AgentFault extends Fault {
  /** The agent check that must fail. Absent if the agent is within every MUST. */
  breaks?: string;
}

export type Row = [name: string, summary: string, when: RegExp | Trigger, ...acts: Act[]];

export function rows(shared: Pick<AgentFault, "breaks" | "transport">, ...all: Row[]): AgentFault[] {
  return all.map(([name, summary, when, ...acts]) => ({
    ...shared,
    name,
    summary,
    acts,
    when: when instanceof RegExp ? { message: when } : when,
  }));
}

export const breaking = (breaks: string, ...all: Row[]): AgentFault[] => rows({ breaks }, ...all);
export const breakingStdio = (breaks: string, ...all: Row[]): AgentFault[] =>
  rows({ breaks, transport: "stdio" }, ...all);
export const breakingHttp = (breaks: string, ...all: Row[]): AgentFault[] =>
  rows({ breaks, transport: "http" }, ...all);

export const ANY = /\S/;
export const INITIALIZE = /"agent\/initialize"/;
export const STEP = /^(?=.*"id")(?=.*"agent\/step")/s;
export const RESET = /"agent\/reset"/;
export const UNKNOWN = /"agent\/no-such-method"/;
export const NOT_JSON = /^(\{|this is not JSON)$/;
export const NOTIFICATION = /^\{"jsonrpc":"2\.0","method":"[^"]*","params":\{[^}]*\}\}$/;
export const RESPONSE = /^\{"jsonrpc":"2\.0","id":\d+,"(result|error)"/;
