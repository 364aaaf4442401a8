import type * as z from "zod";
import type { Role, Transport } from "../protocol/roles.js";
import type { CheckInfo } from "./check.js";
import type { Context } from "./context.js";

/** What the core is told of each role. A part loads only when it is asked for. */
export type Roles = Record<
  Role,
  {
    checks(): Promise<readonly CheckInfo[]>;
    caseSchema(): Promise<z.ZodType>;
    runner(context: Context): Promise<RoleRunner<unknown>>;
  }
>;

/** One role's side of a run. The core calls `prepare`, then what the mode asks for, and always `close`. */
export interface RoleRunner<Case> {
  /** The healthy run. Throws Incomplete if the target cannot be started or reached. */
  prepare(): Promise<void>;
  runScripted(): Promise<void>;
  /** The short property phase of a suite run, or the whole of a fuzz run. */
  runGenerated(): Promise<void>;
  /** Plays a saved case, with long waits, on a fresh target. Returns why not, if it does not apply to this target. */
  replay(saved: Case, transport: Transport, own: string): Promise<string | undefined>;
  close(): Promise<void>;
}
