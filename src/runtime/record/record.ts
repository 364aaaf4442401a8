import type { ExpectedOutcome, Method } from "../../../fault-agents/fault.js";
import type { ReplySpec } from "../../../fault-agents/reply-spec.js";
import type { JsonObject } from "../../protocol/json.js";
import type { Plan, ScenarioPlan, StepPlan } from "../case/plan.js";
import type { Launch } from "./launch.js";
import type { ScenarioOutcome, StepOutcome } from "./outcomes.js";
import type { Received } from "./traffic.js";

/**
 * One call of the plan: what the model allows, what the journal shows, and what the runtime
 * recorded.
 */
export interface Call {
  method: Method;
  /** The index of the scenario that planned it. */
  at: number;
  /** Its name in the journal, such as `2.1`. */
  key: string;
  spec: ReplySpec;
  expects: ExpectedOutcome | undefined;
  /**
   * The name of the fault that the runtime met at this call, or at the one before if it is
   * `inAftermath`.
   */
  fault: string | undefined;
  allowed: string[];
  received: Received[];
  /** The recorded exit reason. */
  reason: string | undefined;
  /** The agent may have died or answered ahead of time, because of the fault before this call. */
  inAftermath?: boolean;
}

export interface Step extends Call {
  spec: StepPlan;
  /** Its index in its scenario. */
  index: number;
  /**
   * - `due`: it should be sent, and end as `allowed` says.
   * - `unstarted`: its agent could not be started or initialized.
   * - `after-failure`: an earlier step of the scenario failed.
   * - `over-budget`: the run's budget cut it or kept it from being sent.
   * - `open`: what came before leaves its outcome open.
   */
  situation: "due" | "unstarted" | "after-failure" | "over-budget" | "open";
  input: string;
  outcome: StepOutcome | undefined;
  /** The legal result that its graders were given, if that is known. */
  graded: JsonObject | undefined;
}

export interface Scenario {
  at: number;
  plan: ScenarioPlan;
  /**
   * The initialize or reset that it began with, or that kept it from beginning. It is known only if
   * the plan says how such calls are answered, or makes the target unreachable.
   */
  handshake: Call | undefined;
  /**
   * Planned initializes and resets that no scenario began with or failed at: the runtime took
   * another agent.
   */
  abandoned: Call[];
  steps: Step[];
  outcome: ScenarioOutcome | undefined;
  /** Whether one of its steps gave no result. */
  failed: boolean;
  /**
   * Set if it ran out of time where a busy machine could explain that. The journal shows only some
   * of our slowness.
   */
  doubt?: "slow agent" | "unexplained" | undefined;
}

/** What only the whole of a launch can show. */
export interface Run {
  scenarios: Scenario[];
  report: JsonObject | undefined;
  audit: JsonObject | undefined;
  reason: string | undefined;
}

/** What the judges of runtimes see: a whole launch, or the part of it that one case makes up. */
export interface RuntimeRecord {
  launch: Launch;
  /** The plan of the part in view. */
  plan: Plan;
  /** The scenarios to judge one by one. None if ECP leaves the course of this launch open. */
  scenarios: Scenario[];
  /** Present if the launch is to be judged as a whole. */
  run: Run | undefined;
  received: Received[];
  /** Every scenario of the launch, in view or not. */
  all: Scenario[];
  /** How the run failed to end with a report, if it did. */
  aborted: string | undefined;
  /** The runtime offers no protocol version. */
  legacy: boolean;
  /** The runtime records an exit reason for each step where it can be found. */
  givesReasons: boolean;
}

export const stepsOf = ({ scenarios }: { scenarios: Scenario[] }): Step[] =>
  scenarios.flatMap(({ steps }) => steps);

export const callsOf = ({ scenarios }: { scenarios: Scenario[] }): Call[] =>
  scenarios.flatMap(({ handshake, steps }): Call[] => [
    ...(handshake ? [handshake] : []),
    ...steps.filter(({ situation }) => situation === "due"),
  ]);

/** Also the calls that were not due, and those that the runtime gave up on. */
export const everyCallOf = ({ handshake, abandoned, steps }: Scenario): Call[] =>
  [handshake, ...abandoned, ...steps].filter((call) => call !== undefined);

export const abandonedIn = ({ scenarios }: { scenarios: Scenario[] }): Call[] =>
  scenarios.flatMap(({ abandoned }) => abandoned);

/** Whether the step, by the model and the record together, ended with no result. */
export function gaveNoResult({ situation, reason, allowed, received }: Step): boolean {
  if (situation !== "due") return situation !== "open" && reason !== "ok";
  return reason === undefined ? received.length > 0 && !allowed.includes("ok") : reason !== "ok";
}

export const wasSent = ({ received }: Call): boolean => received.length > 0;
