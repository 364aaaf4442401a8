// Shorthand for the faults that an agent plays on its own, against this tool's agent suite.
import { type Action, exit } from "./actions.js";
import { type Condition, type Fault, underHeadings } from "./fault.js";

type Row = [
  name: string,
  summary: string,
  when: RegExp | Condition,
  ...actions: (Action | Action[])[],
];

/** A table of faults, one to a row. The rows below a heading exist on its transport only. */
export function agentFaults(...lines: (Row | Pick<Fault, "transport">)[]): Fault[] {
  return underHeadings(lines).map(({ heading, row }) => {
    const [name, summary, when, ...actions] = row;
    const condition = when instanceof RegExp ? { message: when } : when;
    return { ...heading, name, summary, actions: actions.flat(), when: condition };
  });
}

export const CRASH = exit(1);

// Patterns for the messages that set a fault off.
export const ANY = /\S/;
export const INITIALIZE = /"agent\/initialize"/;
export const STEP = /^(?=.*"id")(?=.*"agent\/step")/s;
export const RESET = /"agent\/reset"/;
export const UNKNOWN = /"agent\/no-such-method"/;
export const NOT_JSON = /^(\{|this is not JSON)$/;
export const RESPONSE = /^\{"jsonrpc":"2\.0","id":\d+,"(result|error)"/;

/**
 * A single request with an id, which is sure to have a reply. The pattern goes on from its method.
 */
export const request = (rest = ""): RegExp =>
  new RegExp(String.raw`^\{"jsonrpc":"2\.0","id":\d+,"method"${rest}`);
export const notification = ({ source }: RegExp): RegExp =>
  new RegExp(String.raw`^\{"jsonrpc":"2\.0","method":${source}`);

export const NOTIFICATION = notification(/"[^"]*","params":\{[^}]*\}\}$/);
