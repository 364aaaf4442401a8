// The names and versions that ECP fixes.
export const ROLES = ["agent", "runtime"] as const;
export type Role = (typeof ROLES)[number];

export const TRANSPORTS = ["stdio", "http"] as const;
export type Transport = (typeof TRANSPORTS)[number];

export const INITIALIZE = "agent/initialize";
export const STEP = "agent/step";
export const RESET = "agent/reset";

export function isEcpMethod(method: unknown): boolean {
  return method === INITIALIZE || method === STEP || method === RESET;
}

export const TEXT_FIELDS = ["public_output", "evaluation_context", "private_thought"] as const;
export const USAGE_COUNTS = ["input_tokens", "output_tokens", "total_tokens"] as const;

export const CURRENT_VERSION = "1.0";
/** What a peer speaks if it names no version. */
export const LEGACY_VERSION = "0.1";

export function parseVersion(text: unknown): { major: number; minor: number } | undefined {
  const match = typeof text === "string" ? /^(0|[1-9]\d*)\.(0|[1-9]\d*)$/.exec(text) : null;
  return match ? { major: Number(match[1]), minor: Number(match[2]) } : undefined;
}

/** The input of a plain step, unless the user gives another. */
export const PLAIN_INPUT = "hello";
