import type { Role } from "../protocol/roles.js";
import type { Cause } from "../report/causes.js";
import type { Report } from "../report/schema.js";
import type { Tier } from "../report/tiers.js";
import type { Manifest } from "../validate/read-manifest.js";
import type { ResultStore } from "./result-store.js";
import type { StepBudget } from "./step-budget.js";

/** The options of a run, checked and with their defaults filled in. */
export interface Settings {
  mode: Report["mode"];
  role: Role;
  /** Empty only if `start` is set. */
  target: string;
  start: string | undefined;
  label: string | undefined;
  input: string;
  timeoutMs: number;
  runtimeTimeoutMs: number | undefined;
  /** Infinity for no cap. */
  maxSteps: number;
  required: Tier;
  only: string[];
  skip: string[];
  headers: Record<string, string>;
  cwd: string | undefined;
  env: Record<string, string>;
  jobs: number;
  seed: number;
  /** How many generated cases to play; undefined leaves it to the role, or to `fuzzMs`. */
  runs: number | undefined;
  fuzzMs: number | undefined;
  /** An ECP manifest, whose scenarios are played to the agent too. */
  manifest: Manifest | undefined;
  /** Requests a second; Infinity for no limit. */
  rateLimit: number;
  idleMs: number | undefined;
  llmJudge: boolean;
  /** The agent's model and tools are stand-ins, so the fuzzer may alter the manifest's inputs. */
  stubbed: boolean;
  /** Errors of this tool are given with their stack. */
  debug: boolean;
  /** Where to keep generated files, if anywhere. */
  keepIn: string | undefined;
}

export type RunEvent =
  | { type: "progress"; phase: "starting" | "checking" | "fuzzing" | "confirming" | "shrinking"; detail: string }
  | {
      type: "failure";
      id: string;
      tier: Tier;
      expected: string;
      actual: string;
      cause: Cause;
      fault?: string | undefined;
    }
  | { type: "finished"; report: Report };

/** What a role reads, and what it fills in for the report. */
export interface Context {
  settings: Settings;
  /** Clients throw its reason as soon as it aborts. */
  signal: AbortSignal;
  results: ResultStore;
  budget: StepBudget;
  emit: (event: RunEvent) => void;
  cost: Report["cost"];
  warnings: Set<string>;
  target: { name: string | null; protocolVersion: string | null; transport?: Report["transport"] };
  coverage: NonNullable<Report["coverage"]>;
  faults: NonNullable<Report["faults"]>;
  /** The members of the report that only some runs have. */
  extras: Pick<Report, "evidence" | "overhead" | "set_aside" | "held_back">;
}

/** Less than a `long` wait may give up on a reply early, and then marks what rests on that as provisional. */
export type WaitLength = "long" | "normal" | "short";
