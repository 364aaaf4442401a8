// It loads no package, so that `call` can start its agent soon.
import { statSync } from "node:fs";
import { PLAIN_INPUT } from "../protocol/ecp.js";
import { UsageError } from "../system/errors.js";
import type { RunOptions } from "./options.js";
import { checkTarget, headersOf, isUrl } from "./target-options.js";

export type TargetSettings = ReturnType<typeof toTargetSettings>;

/** The part of a run's settings that says how to reach the target, and what is asked of it. */
export function toTargetSettings(options: RunOptions, manifestTarget = "") {
  if (process.platform === "win32") {
    throw new UsageError("Windows is not supported; run ecp-conformance under WSL");
  }
  const { role = "agent", start, cwd } = options;
  // With --start, a command in the manifest is not what is tested.
  const defaultTarget = start === undefined || isUrl(manifestTarget) ? manifestTarget : "";
  const target = (options.target ?? defaultTarget).trim();
  const headers = headersOf(options);
  checkTarget(role, target, start, Object.keys(headers).length > 0);
  if (cwd !== undefined && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`--cwd: ${cwd} is not a folder`);
  }
  return {
    role,
    /** Empty only if `start` is set. */
    target,
    start,
    headers,
    cwd,
    env: options.env ?? {},
    input: options.input ?? PLAIN_INPUT,
    timeoutMs: (options.timeout ?? 30) * 1000,
    rateLimit: options.rateLimit ?? Infinity,
    required: options.require ?? "strict",
    verbose: options.verbose ?? false,
  };
}
