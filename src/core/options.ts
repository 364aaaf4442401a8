import type * as z from "zod";
import type { RunEvent } from "./events.js";
import type { ANALYZE_OPTIONS, FUZZ_ONLY, optionsSchema } from "./option-schema.js";

/** Each option is the command's flag of the same name. Times are in seconds. */
export interface FuzzOptions extends z.input<typeof optionsSchema> {
  /** How the commands in the report call this tool. */
  command?: string;
  /** Aborting ends the target and resolves to a report that is marked incomplete. */
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
}

export type RunOptions = Omit<FuzzOptions, (typeof FUZZ_ONLY)[number]>;
export type AnalyzeOptions = Pick<RunOptions, (typeof ANALYZE_OPTIONS)[number]>;
