export type ExitReason =
  | "ok"
  | "timeout"
  | "transport_error"
  | "protocol_error"
  | "agent_error"
  | "max_duration_exceeded"
  | "skipped";

/** Why a step has no result. */
export class Failure extends Error {
  constructor(
    readonly reason: ExitReason,
    message: string,
  ) {
    super(message);
  }
}

/**
 * Every verdict on a reply is a Failure already, so any other error came from a process, a pipe or
 * a socket.
 */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  return new Failure("transport_error", `the connection failed: ${String(error)}`);
}
