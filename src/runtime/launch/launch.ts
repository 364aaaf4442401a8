import { createHash } from "node:crypto";
import { mkdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { CONTROL_FILE, JOURNAL_FILE, type JournalEntry } from "../../../fault-agents/script.js";
import { describeExit } from "../../system/exit.js";
import { ProcessTree } from "../../system/process-tree.js";
import { within } from "../../system/wait.js";
import type { Plan } from "../case/plan.js";
import type { Launch } from "../record/launch.js";
import { isStep, receivedIn } from "../record/traffic.js";
import { warningsIn } from "../record/warnings.js";
import { commandLine, placeholdersIn } from "./command.js";
import { startFaultAgents } from "./fault-agents.js";
import { MANIFEST_FILE, MANIFEST_NAME, manifestFiles } from "./manifest.js";
import { dummyKeys, startStandInJudge } from "./stand-in-judge.js";
import { AGENT_VARIABLE, readAgentStart, targetWithWords } from "./target-words.js";
import { survivorsOf, watch, type WatchOptions } from "./watch.js";
import { readJournal, readWritten } from "./written.js";

/** Stands for "no budget" where a placeholder needs a number. */
export const AMPLE_BUDGET_MS = 86_400_000;

/** How long an agent may take to die after its runtime has ended. */
const DYING_MS = { short: 500, long: 2000 };
/** A run that is to be interrupted gets this many timeouts for a call, so that the signal comes first. */
const TIMEOUTS_BEFORE_INTERRUPT = 3;
const KEPT_OUTPUT_LETTERS = 256 * 1024;

export interface LaunchOptions extends WatchOptions {
  target: string;
  cwd: string | undefined;
  env: Record<string, string>;
  asksForAudit: boolean;
  /** The user allows manifests with an llm_judge grader. */
  llmJudge: boolean;
  budgetMs: number | undefined;
  hasLongWaits: boolean;
}

type Ran = Omit<Launch, "manifest">;

/** Writes the manifest of a plan, runs the runtime on it to its end, and collects what it and the agents wrote. */
export async function launch(plan: Plan, options: LaunchOptions): Promise<Launch> {
  if (plan.llmJudge && !options.llmJudge) throw new Error("A plan with llm_judge graders needs --llm-judge.");
  const env = { ...options.env, ...(options.llmJudge && dummyKeys(options.env)) };
  if (!plan.llmJudge) return launchWithAgents(plan, { ...options, env });
  const judge = await startStandInJudge(plan, options.timeoutMs);
  try {
    return {
      ...(await launchWithAgents(plan, { ...options, env: { ...env, ...judge.env } })),
      judgeCalls: judge.calls,
    };
  } finally {
    await judge.close();
  }
}

async function launchWithAgents(plan: Plan, options: LaunchOptions): Promise<Launch> {
  const { folder, timeoutMs } = options;
  mkdirSync(folder, { recursive: true });
  const agents = await startFaultAgents(plan, folder, timeoutMs);
  try {
    const files = manifestFiles(plan, targetWithWords(plan, agents.target, folder));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const hash = createHash("sha256").update(files[MANIFEST_FILE] ?? "");
    const target = plan.targetWords && plan.transport === "stdio" ? "note-start.sh" : agents.mark;
    const manifest = { name: MANIFEST_NAME, digest: `sha256:${hash.digest("hex")}`, target };
    const earlier = plan.twice ? await runControl(plan, options) : undefined;
    const ran = await runOnce(plan, options);
    const agentStart = plan.targetWords && readAgentStart(folder, options);
    return {
      ...ran,
      manifest,
      earlier,
      agentStart,
      lacksExtension: await lacksExtension({ ...ran, earlier }, options),
    };
  } finally {
    await agents.close();
  }
}

async function runControl(plan: Plan, options: LaunchOptions): Promise<Ran> {
  const control = join(options.folder, CONTROL_FILE);
  writeFileSync(control, "");
  const ran = await runOnce(plan, options);
  rmSync(control);
  if (ran.journal.length > 0) truncateSync(join(options.folder, JOURNAL_FILE));
  return ran;
}

/** What only the reference runtime has may be lacking or broken, and one run looks the same either way. So ask again. */
async function lacksExtension(ran: Ran, options: LaunchOptions): Promise<boolean> {
  const { plan, journal, report } = ran;
  if (plan.variable) {
    const hadNoEffect = journal.length === 0 || report.value?.failed === 0;
    // A target with placeholders gets here only if it relies on the variable.
    return (
      hadNoEffect && placeholdersIn(options.target).length === 0 && !(await helpOf(options)).includes(plan.variable)
    );
  }
  const { transport, scenarios } = plan;
  let asked = 0;
  const ask = (other: Plan) =>
    launchWithAgents(other, { ...options, folder: join(options.folder, `again-${++asked}`) });
  const wasSilent = plan.requireCapabilities === false && warningsIn(ran).length === 0;
  if ((plan.requireCapabilities === true || wasSilent) && sentAStep(journal)) {
    const wronglyTyped = await ask({ transport, scenarios: [{ steps: [{}] }], requireCapabilities: "not a boolean" });
    return sentAStep(wronglyTyped.journal);
  }
  const dataset = scenarios.find((scenario) => scenario.dataset)?.dataset;
  if (!dataset || plan.flaw || sentAStep(journal)) return false;
  const plainest: Plan = { transport, scenarios: [{ dataset, steps: [{}] }] };
  const runs = async (other: Plan) => sentAStep((await ask(other)).journal);
  if (!isDeepStrictEqual(plan, plainest) && (await runs(plainest))) return false;
  const beside = (spareDataset: Plan["spareDataset"]) =>
    runs({ transport, scenarios: [{ steps: [{}] }], spareDataset });
  return (await beside("not an object")) || !(await beside(dataset));
}

const sentAStep = (journal: JournalEntry[]) => receivedIn(journal).some(isStep);

async function helpOf({ target, cwd, env, idleLimitMs, signal }: LaunchOptions): Promise<string> {
  // A narrow table may cut a long word.
  const runtime = new ProcessTree(`${target.trimEnd()} --help`, { cwd, env: { ...env, COLUMNS: "200" } });
  try {
    const output = collectOutput(runtime);
    runtime.stdin.end();
    await within(idleLimitMs, runtime.closed, signal);
    return output();
  } finally {
    await runtime.stop();
  }
}

async function runOnce(plan: Plan, options: LaunchOptions): Promise<Ran> {
  const { folder, cwd, asksForAudit, timeoutMs, hasLongWaits, signal } = options;
  const [report, audit] = [join(folder, "report.json"), join(folder, "audit.json")];
  for (const file of [report, audit]) rmSync(file, { force: true, recursive: true });
  const { command, env, budgetMs } = invocationOf(plan, options, report, audit);

  signal.throwIfAborted();
  const startedAt = Date.now();
  // With the trap, the shell waits for the runtime to deal with a signal.
  const runtime = new ProcessTree(plan.interrupt ? `trap : INT TERM; ${command}` : command, { cwd, env });
  try {
    const output = plan.twice ? collectOutput(runtime) : undefined;
    runtime.stdout.resume();
    runtime.stdin.end();

    const watched = await watch(runtime, plan, options);
    const [endedAt, exit] = [Date.now(), runtime.exit];
    // A wrapper such as `go run` may die of the signal while the runtime is still writing its report.
    if (watched.wasInterrupted) await within(DYING_MS.long, runtime.closed, signal);
    const journal = readJournal(folder);
    const survivors = exit ? await survivorsOf(journal, DYING_MS[hasLongWaits ? "long" : "short"], signal) : [];
    await runtime.stop();
    const scrub = (text: string) => text.replaceAll(folder, "<scratch>");
    return {
      ...{ plan, hasLongWaits, timeoutMs, budgetMs, startedAt, endedAt, journal, survivors, ...watched },
      command: scrub(command),
      exit: exit && { code: exit.code, description: describeExit(exit) },
      stderr: scrub(runtime.stderrTail.toString()),
      output: output && scrub(output()),
      report: readWritten(report, scrub),
      audit: asksForAudit ? readWritten(audit, scrub) : undefined,
    };
  } finally {
    await runtime.stop();
  }
}

function invocationOf(plan: Plan, options: LaunchOptions, report: string, audit: string) {
  const { target, folder, asksForAudit, timeoutMs } = options;
  const placeholders = placeholdersIn(target);
  const budgetMs = options.budgetMs ?? (placeholders.includes("max-duration") ? AMPLE_BUDGET_MS : undefined);
  const seconds = (limit: Plan["zeroLimit"], ms: number | undefined) =>
    plan.zeroLimit === limit ? "0" : ms === undefined ? undefined : String(ms / 1000);
  const timeout = seconds("timeout", (plan.interrupt ? TIMEOUTS_BEFORE_INTERRUPT : 1) * timeoutMs);
  const budget = seconds("budget", budgetMs);
  const hasNoTimeoutFlag =
    plan.variable === "ECP_RPC_TIMEOUT" || (placeholders.length > 0 && !placeholders.includes("timeout"));
  const hasNoBudgetFlag = plan.variable === "ECP_MAX_DURATION";
  const command = commandLine(target, {
    manifest: join(folder, MANIFEST_FILE),
    report,
    audit: asksForAudit ? audit : undefined,
    timeout: hasNoTimeoutFlag ? undefined : timeout,
    "max-duration": hasNoBudgetFlag ? undefined : budget,
  });
  const direct = [process.env.no_proxy ?? process.env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
  const env = {
    NO_PROXY: direct,
    no_proxy: direct,
    ...options.env,
    ...AGENT_VARIABLE,
    ECP_RPC_TIMEOUT: hasNoTimeoutFlag ? timeout : undefined,
    ECP_MAX_DURATION: hasNoBudgetFlag ? budget : undefined,
  };
  return { command, env, budgetMs };
}

/** Returns a function that gives how stdout begins, and then how stderr does. */
function collectOutput({ stdout, stderr }: ProcessTree): () => string {
  const texts = [stdout, stderr].map((stream) => {
    let text = "";
    stream.on("data", (chunk: Buffer) => {
      if (text.length < KEPT_OUTPUT_LETTERS) text += chunk.toString();
    });
    return () => text;
  });
  return () => texts.map((text) => text()).join("\n");
}
