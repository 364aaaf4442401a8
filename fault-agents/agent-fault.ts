// Shorthand for the faults that an agent plays on its own, against this tool's agent suite.
import { type Action, exit } from "./actions.js";
import type { Condition, Fault } from "./fault.js";

type Row = [name: string, summary: string, when: RegExp | Condition, ...actions: (Action | Action[])[]];

export function rows(shared: Pick<Fault, "transport">, ...all: Row[]): Fault[] {
  return all.map(([name, summary, when, ...actions]) => {
    return {
      ...shared,
      name,
      summary,
      actions: actions.flat(),
      when: when instanceof RegExp ? { message: when } : when,
    };
  });
}

export const CRASH = exit(1);

export const ANY = /\S/;
export const INITIALIZE = /"agent\/initialize"/;
export const STEP = /^(?=.*"id")(?=.*"agent\/step")/s;
export const RESET = /"agent\/reset"/;
export const UNKNOWN = /"agent\/no-such-method"/;
export const NOT_JSON = /^(\{|this is not JSON)$/;
export const NOTIFICATION = /^\{"jsonrpc":"2\.0","method":"[^"]*","params":\{[^}]*\}\}$/;
export const RESPONSE = /^\{"jsonrpc":"2\.0","id":\d+,"(result|error)"/;
