import type * as z from "zod";
import type { Role, Transport } from "../protocol/ecp.js";
import type { Report } from "../report/schema.js";
import type { CheckInfo, Violation } from "./check.js";
import type { RunEvent } from "./events.js";
import type { ListedError } from "./listed-error.js";
import type { ResultStore } from "./result-store.js";
import type { toSettings } from "./settings.js";
import type { StepBudget } from "./step-budget.js";

/** The options of a run, checked and with their defaults filled in. */
export type Settings = ReturnType<typeof toSettings>;

/** What a role reads, and what it fills in for the report. */
export interface Context {
  settings: Settings;
  /** Clients throw its reason as soon as it aborts. */
  signal: AbortSignal;
  results: ResultStore;
  budget: StepBudget;
  emit: (event: RunEvent) => void;
  /** Whether the baseline has this failure of the check with this id. */
  isInBaseline: (id: string, violation: Violation) => boolean;
  cost: Report["cost"];
  /** For an agent: the error replies to valid steps, by their pattern. */
  errors: Map<string, ListedError>;
  warnings: Set<string>;
  target: { name: string | null; protocolVersion: string | null; transport?: Report["transport"] };
  coverage: NonNullable<Report["coverage"]>;
  faults: NonNullable<Report["faults"]>;
  /** The members of the report that only some runs have. */
  extras: Pick<Report, "evidence" | "overhead" | "set_aside" | "held_back">;
}

/** Less than a `long` wait may give up on a reply early, and then marks what rests on that as provisional. */
export type WaitLength = "long" | "normal" | "short";

/** What the core is told of each role. A part loads only when it is asked for. */
export type Roles = Record<Role, RoleParts>;

interface RoleParts {
  checks(): Promise<readonly CheckInfo[]>;
  caseSchema(): Promise<z.ZodType>;
  runner(context: Context): Promise<RoleRunner<unknown>>;
}

/** One role's side of a run. The core calls `prepare`, then what the mode asks for, and always `close`. */
export interface RoleRunner<Case> {
  /** The healthy run. Throws Incomplete if the target cannot be started or reached. */
  prepare(): Promise<void>;
  /** The checks' own cases, and a few generated ones. */
  runSuite(): Promise<void>;
  fuzz(): Promise<void>;
  /** Plays a saved case, with long waits, on a fresh target. Returns why not, if it does not apply to this target. */
  replay(saved: Case, transport: Transport, check: string | undefined): Promise<string | undefined>;
  close(): Promise<void>;
}
