// The library, and the one place where the roles, their suites and the core are put together.
import * as z from "zod";
import type { AgentCase } from "./agent/case/move.js";
import { checkArgument } from "./core/arguments.js";
import type { CheckInfo } from "./core/check.js";
import type { Context, Roles } from "./core/context.js";
import { checkOptions, roleSchema, someText } from "./core/option-schema.js";
import type { AnalyzeOptions, FuzzOptions, RunOptions } from "./core/options.js";
import { replayRequestOf } from "./core/replay-request.js";
import { execute } from "./core/run.js";
import type { SavedCase } from "./core/saved-case.js";
import { toSettings } from "./core/settings.js";
import { type Role, ROLES, STEP } from "./protocol/ecp.js";
import type { Report } from "./report/schema.js";

export type { RunEvent } from "./core/events.js";
export type { AnalyzeOptions, FuzzOptions, RunOptions } from "./core/options.js";
export { diff, readReport, render, renderMatrix } from "./core/report-api.js";
export type { Role, Transport } from "./protocol/ecp.js";
export type { Tier } from "./report/tiers.js";
export type { Change, Diff } from "./report/diff.js";
export type { Format } from "./report/render.js";
export type { CheckResult, Report } from "./report/schema.js";
export { startFaultAgent } from "./runtime/fault-agent-api.js";
export { listFaults } from "./runtime/fault-agent.js";
export type { FaultAgent, FaultAgentOptions, FaultInfo } from "./runtime/fault-agent.js";
export { UsageError } from "./system/errors.js";

const agentChecks = async () => (await import("../suites/agent/index.js")).agentChecks;
const runtimeChecks = async () => (await import("../suites/runtime/index.js")).runtimeChecks;

const roles: Roles = {
  agent: {
    checks: agentChecks,
    caseSchema: async () => (await import("./agent/case/schema.js")).agentCaseSchema,
    runner: async (context) =>
      new (await import("./agent/runner.js")).AgentRunner(await agentChecks(), context),
  },
  runtime: {
    checks: runtimeChecks,
    caseSchema: async () => (await import("./runtime/case/schema.js")).planSchema,
    runner: async (context) =>
      (await import("./runtime/runner.js")).runtimeRunner(await runtimeChecks(), context),
  },
};

/** Runs the suite. Rejects with a UsageError for wrong options; whatever the target does, it resolves to a report. */
export async function run(options: RunOptions): Promise<Report> {
  checkOptions("suite", options);
  return execute({ roles, settings: toSettings("suite", options), options });
}

/** Plays generated cases only, for `time` seconds or `runs` cases. */
export async function fuzz(options: FuzzOptions): Promise<Report> {
  checkOptions("fuzz", options);
  return execute({ roles, settings: toSettings("fuzz", options), options });
}

/** Plays saved cases: files, or folders of them. The role defaults to theirs. */
export async function replay(paths: string | string[], options: RunOptions): Promise<Report> {
  const pathList = [paths].flat();
  checkArgument("replay: paths", z.array(someText, "at least one file or folder").min(1), pathList);
  checkOptions("replay", options);
  const { unplayed } = await import("./agent/record/build.js");
  const stepsIn = ({ role, transport, case: played }: SavedCase) => {
    if (role === "runtime") return 0;
    const { input, moves } = played as AgentCase;
    const { calls } = unplayed(moves, { transport, input });
    return calls.filter(({ method }) => method === STEP).length;
  };
  return execute(await replayRequestOf(pathList, { roles, options }, stepsIn));
}

/** Judges the agent, or the runtime's requests, in what `proxy` recorded: a folder of recordings, or one of them. */
export async function analyze(path: string, options: AnalyzeOptions = {}): Promise<Report> {
  checkArgument("analyze: path", someText, path);
  checkOptions("analyze", options);
  const { analysisRunner } = await import("./proxy/analyze/runner.js");
  const { headingOf, recordingsAt } = await import("./proxy/analyze/read-recording.js");
  const files = recordingsAt(path);
  const settings = toSettings("analyze", { ...options, target: "recordings" });
  const heading = files[0] !== undefined ? headingOf(files[0]) : undefined;
  const runner = async (context: Context) =>
    analysisRunner(files, await analysisOf(context), context);
  const recordedTarget = settings.role === "agent" ? heading?.target : undefined;
  return execute({
    roles: { ...roles, [settings.role]: { ...roles[settings.role], runner } },
    // The folder tells which .env the agent had.
    settings: { ...settings, target: recordedTarget ?? path, cwd: heading?.cwd },
    options,
    isPrivate: true,
  });
}

async function analysisOf(context: Context) {
  if (context.settings.role === "agent") {
    const { agentAnalysis } = await import("./proxy/analyze/agent.js");
    return agentAnalysis(await agentChecks(), context);
  }
  const { runtimeAnalysis } = await import("./proxy/analyze/runtime.js");
  return runtimeAnalysis(await runtimeChecks(), context);
}

export interface ListedCheck extends CheckInfo {
  role: Role;
}

/** The checks of one role, or of both. */
export async function listChecks(only?: Role): Promise<ListedCheck[]> {
  checkArgument("listChecks: role", roleSchema.optional(), only);
  const listed: ListedCheck[] = [];
  for (const role of only ? [only] : ROLES) {
    for (const { id, tier, transport, method, rule, fix } of await roles[role].checks()) {
      listed.push({ id, role, tier, transport, method, rule, fix });
    }
  }
  return listed;
}
