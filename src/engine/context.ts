import type { Role, Tier, Transport } from "../protocol/tiers.js";
import type { Failure, Report } from "../report/schema.js";
import type { Shrinking } from "../fuzz/shrink.js";
import type { Check, Violation } from "./check.js";
import type { Ledger } from "./ledger.js";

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
  maxDurationMs: number | undefined;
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
  /** Where to keep generated files, if anywhere. */
  keepIn: string | undefined;
}

export type RunEvent =
  | { type: "progress"; phase: "starting" | "checking" | "fuzzing" | "confirming" | "shrinking"; detail: string }
  | { type: "failure"; id: string; tier: Tier; expected: string; actual: string }
  | { type: "finished"; report: Report };

/** What a role reads, and what it fills in for the report. */
export interface Context {
  settings: Settings;
  /** Drivers throw its reason as soon as it aborts. */
  signal: AbortSignal;
  ledger: Ledger;
  emit: (event: RunEvent) => void;
  cost: Report["cost"];
  warnings: Set<string>;
  target: { name: string | null; protocolVersion: string | null };
  coverage: NonNullable<Report["coverage"]>;
  faults: NonNullable<Report["faults"]>;
}

/** `hurried` may shorten waits, and then marks what rests on them as provisional. */
export type Pace = "patient" | "hurried";

/** What the engine needs of a role to confirm, shrink and show a failure. */
export interface Subject<Case, Seen> {
  checks: readonly Check<Seen>[];
  /** Whether the suite, like the fuzzer, goes on to report the other manners in which a failed check is broken. */
  reportsEachManner?: boolean;
  /** Plays the case on a fresh target. Undefined if a budget does not allow it. */
  playAlone(subjectCase: Case, pace: Pace): Promise<Seen | undefined>;
  /** Offers ever smaller and plainer cases to `shrinking.attempt`. */
  shrink(shrinking: Shrinking<Case>): Promise<void>;
  view(seen: Seen, violation: Violation): Failure["record"];
}

/** One role's side of a run. The engine calls `prepare`, then what the mode asks for, and always `close`. */
export interface Conductor<Case> {
  /** The healthy control exchange. Throws Incomplete if the target cannot be started or reached. */
  prepare(): Promise<void>;
  runScripted(): Promise<void>;
  /** The short property phase of a suite run, or the whole of a fuzz run. */
  runGenerated(): Promise<void>;
  /** Plays a saved case, patiently, on a fresh target. Returns why not, if it does not apply to this target. */
  replay(saved: Case, transport: Transport, own: string): Promise<string | undefined>;
  close(): Promise<void>;
}
