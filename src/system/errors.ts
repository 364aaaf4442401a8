import { inspect } from "node:util";

/** Wrong options or a bad input file. The message is one line for the user; the command exits 2. */
export class UsageError extends Error {
  override name = "UsageError";
}

/**
 * The run cannot go on, through no proven fault of the target. The report says why; the command
 * exits 3.
 */
export class Incomplete extends Error {
  override name = "Incomplete";
}

/**
 * One line for an error that is neither the user's nor the target's. With `debug`, its stack
 * follows.
 */
export function describeOwnError(error: unknown, debug: boolean): string {
  const line = error instanceof Incomplete ? error.message : describeUnexpected(error);
  return debug ? `${line}\n${inspect(error)}` : line;
}

function describeUnexpected(error: unknown): string {
  const cause = isShortage(error)
    ? "ecp-conformance met a limit of this machine"
    : "ecp-conformance itself went wrong";
  return `${cause}: ${firstLineOf(error)}`;
}

/** Whether the system has no more disk, memory, files or processes to give. */
export function isShortage(error: unknown): boolean {
  const { code = "" } = (error ?? {}) as NodeJS.ErrnoException;
  return ["ENOSPC", "EDQUOT", "EFBIG", "EMFILE", "ENFILE", "ENOMEM", "EAGAIN"].includes(code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function firstLineOf(error: unknown): string {
  return messageOf(error).split("\n")[0] ?? "";
}
