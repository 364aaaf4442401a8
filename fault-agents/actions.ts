/**
 * What a fault agent can do in place of its healthy reply. With no actions it sends nothing (over
 * HTTP, a bare 202).
 *
 * Templates may hold `{reply}` (the healthy reply; empty if none is due), `{id}` (the request's id
 * as it was written, else `null`), `{result}` (the healthy result), `{message}` (what was received)
 * and `{byte:FF}` (one raw byte).
 */
// Each action is described at the function or constant that makes it.
export type Action =
  | { do: "send"; template: string }
  | { do: "write" | "stderr"; template: string; times: number }
  | { do: "rewrite"; pattern: RegExp; to: string }
  | { do: "split"; cuts: number[] }
  | { do: "wait"; timeouts: number; ms: number }
  | { do: "trickle"; template: string }
  | { do: "head"; status: number; headers: Record<string, string> }
  | { do: "exit"; code: number }
  | { do: "kill"; signal: NodeJS.Signals }
  | { do: "close"; pipe: "stdin" | "stdout" }
  | { do: "ignore"; what: "input" | "end-of-input" | "SIGTERM" }
  | { do: "hold" }
  | { do: "hang-up" | "reset" | "leave-child" };

/** One framed message: a line, an HTTP body, or an SSE event. An empty one is not sent. */
export const send = (template = "{reply}"): Action => ({ do: "send", template });
/** Bytes with no framing. */
export const write = (template: string, times = 1): Action => ({ do: "write", template, times });
export const stderr = (template: string, times = 1): Action => ({ do: "stderr", template, times });
/**
 * Changes `{reply}` for the actions that follow, as `String.replace` does; `to` is a template too.
 * It sends nothing.
 */
export const rewrite = (pattern: RegExp, to: string): Action => ({ do: "rewrite", pattern, to });
/**
 * Has later output written in pieces, cut at these byte offsets; a negative one counts from the
 * end.
 */
export const split = (...cuts: number[]): Action => ({ do: "split", cuts });
/** Waits for a multiple of the runtime's timeout. */
export const wait = (timeouts: number): Action => ({ do: "wait", timeouts, ms: 0 });
export const waitMs = (ms: number): Action => ({ do: "wait", timeouts: 0, ms });
/** Does nothing until far past the runtime's timeout. */
export const hold: Action = { do: "hold" };
/** Like `hold`, but writes the template several times per timeout. */
export const trickle = (template: string): Action => ({ do: "trickle", template });
/** The HTTP status and headers; it must come before any output. */
export const head = (status: number, headers: Record<string, string> = {}): Action => ({
  do: "head",
  status,
  headers,
});
export const exit = (code: number): Action => ({ do: "exit", code });
export const kill = (signal: NodeJS.Signals): Action => ({ do: "kill", signal });
export const close = (pipe: "stdin" | "stdout"): Action => ({ do: "close", pipe });
export const ignore = (what: "input" | "end-of-input" | "SIGTERM"): Action => ({
  do: "ignore",
  what,
});
/** Keeps running when its input ends. */
export const STAY = ignore("end-of-input");
/** Ends the exchange without a word: exits, or closes the connection. */
export const hangUp: Action = { do: "hang-up" };
/** Resets the TCP connection. */
export const reset: Action = { do: "reset" };
/** Starts a process that inherits the pipes and sleeps for as long as `hold`. */
export const leaveChild: Action = { do: "leave-child" };

export const JSON_BODY = { "Content-Type": "application/json" };
export const EVENT_STREAM = { "Content-Type": "text/event-stream" };

/** Holds on, and never answers. */
export const stall: Action[] = [hold, hangUp];

/** Two timeouts, and time for any runtime to end an agent gently on a busy machine. */
export const holdMs = (timeoutMs: number): number => 2 * timeoutMs + 7000;
