import { createHash } from "node:crypto";
import { mkdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { JOURNAL_FILE } from "../../../fault-agents/journal.js";
import { CONTROL_FILE } from "../../../fault-agents/script.js";
import type { Context } from "../../core/context.js";
import { describeExit } from "../../system/exit.js";
import { ProcessTree } from "../../system/process-tree.js";
import { within } from "../../system/wait.js";
import type { Plan } from "../case/plan.js";
import type { Launch } from "../record/launch.js";
import { watchForAudit } from "./audit-glob.js";
import { startFaultAgents } from "./fault-agents.js";
import { invocationOf } from "./invocation.js";
import { MANIFEST_FILE, MANIFEST_NAME, manifestFiles } from "./manifest.js";
import { startStandInJudge } from "./stand-in-judge.js";
import { readAgentStart, targetWithWords } from "./target-words.js";
import { TrafficLog } from "./traffic-log.js";
import { survivorsOf, watch, type WatchOptions } from "./watch.js";
import { AUDIT_FILE, readJournal, readWritten, REPORT_FILE, withoutFolder } from "./written.js";

/** How long an agent may take to die after its runtime has ended. */
const DYING_MS = 2000;
const KEPT_OUTPUT_LETTERS = 256 * 1024;

interface StartOptions extends Pick<WatchOptions, "signal"> {
  target: string;
  cwd: string | undefined;
  env: Record<string, string>;
  /** Told of every start of the runtime. */
  onStart: () => void;
}

export interface LaunchOptions extends WatchOptions, StartOptions {
  asksForAudit: boolean;
  /** Where to look for an audit record that the runtime names itself. */
  auditGlob: string | undefined;
  /** The user allows manifests with an llm_judge grader. */
  llmJudge: boolean;
  budgetMs: number | undefined;
  hasLongWaits: boolean;
  /** Given under --verbose. */
  emitTraffic: Context["emit"] | undefined;
}

type Ran = Omit<Launch, "manifest">;

/**
 * Writes the manifest of a plan, runs the runtime on it to its end, and collects what it and the
 * agents wrote.
 */
export async function launch(plan: Plan, given: LaunchOptions): Promise<Launch> {
  if (plan.llmJudge && !given.llmJudge) {
    throw new Error("A plan with llm_judge graders needs --llm-judge.");
  }
  const { folder, timeoutMs } = given;
  mkdirSync(folder, { recursive: true });
  const agents = await startFaultAgents(plan, folder, timeoutMs);
  let judge;
  try {
    if (plan.llmJudge) judge = await startStandInJudge(plan, timeoutMs);
    const options = { ...given, env: { ...given.env, ...judge?.env } };
    const files = manifestFiles(plan, targetWithWords(plan, agents.target, folder));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const hash = createHash("sha256").update(files[MANIFEST_FILE] ?? "");
    const target = plan.targetWords && plan.transport === "stdio" ? "note-start.sh" : agents.mark;
    const manifest = { name: MANIFEST_NAME, digest: `sha256:${hash.digest("hex")}`, target };
    const earlier = plan.twice ? await runControl(plan, options, manifest.digest) : undefined;
    const ran = await runOnce(plan, options, manifest.digest);
    const agentStart = plan.targetWords && readAgentStart(folder, options);
    return { ...ran, manifest, earlier, agentStart, judgeCalls: judge?.calls };
  } finally {
    await Promise.all([agents.close(), judge?.close()]);
  }
}

async function runControl(plan: Plan, options: LaunchOptions, digest: string): Promise<Ran> {
  const control = join(options.folder, CONTROL_FILE);
  writeFileSync(control, "");
  const ran = await runOnce(plan, options, digest);
  rmSync(control);
  if (ran.journal.length > 0) truncateSync(join(options.folder, JOURNAL_FILE));
  return ran;
}

/** What the runtime prints for --help. */
export async function helpOf(
  options: StartOptions & Pick<LaunchOptions, "idleLimitMs">,
): Promise<string> {
  // A narrow table may cut a long word.
  const runtime = start(
    `${options.target.trimEnd()} --help`,
    { ...options.env, COLUMNS: "200" },
    options,
  );
  try {
    const output = collectOutput(runtime);
    await within(options.idleLimitMs, runtime.closed, options.signal);
    return output();
  } finally {
    await runtime.stop();
  }
}

function start(
  command: string,
  env: NodeJS.ProcessEnv,
  { cwd, signal, onStart }: StartOptions,
): ProcessTree {
  signal.throwIfAborted();
  onStart();
  const runtime = new ProcessTree(command, { cwd, env });
  runtime.stdin.end();
  return runtime;
}

async function runOnce(plan: Plan, options: LaunchOptions, digest: string): Promise<Ran> {
  const { folder, asksForAudit, auditGlob, cwd, timeoutMs, hasLongWaits, signal } = options;
  const report = join(folder, REPORT_FILE);
  const audit = join(folder, AUDIT_FILE);
  for (const file of [report, audit]) rmSync(file, { force: true, recursive: true });
  const { command, env, budgetMs } = invocationOf(plan, options);
  const findAudit = auditGlob
    ? watchForAudit({ pattern: auditGlob, folder, cwd, digest })
    : undefined;

  const startedAt = Date.now();
  // With the trap, the shell waits for the runtime to deal with a signal.
  const runtime = start(plan.interrupt ? `trap : INT TERM; ${command}` : command, env, options);
  const log = options.emitTraffic && new TrafficLog(folder, options.emitTraffic);
  try {
    log?.note(`runs ${command}`);
    const output = plan.twice ? collectOutput(runtime) : undefined;
    runtime.stdout.resume();

    const watched = await watch(runtime, plan, options);
    const endedAt = Date.now();
    const { exit } = runtime;
    // A wrapper such as `go run` may die of the signal while the runtime is still writing its
    // report.
    if (watched.wasInterrupted) await within(DYING_MS, runtime.closed, signal);
    const journal = readJournal(folder);
    const survivors = exit ? await survivorsOf(journal, DYING_MS, signal) : [];
    await runtime.stop();
    return {
      ...watched,
      plan,
      hasLongWaits,
      timeoutMs,
      budgetMs,
      startedAt,
      endedAt,
      journal,
      survivors,
      command: withoutFolder(command, folder),
      exit: exit && { code: exit.code, description: describeExit(exit) },
      stderr: withoutFolder(runtime.stderrTail, folder),
      output: output && withoutFolder(output(), folder),
      report: readWritten(report, folder),
      audit: asksForAudit ? readWritten(audit, folder) : findAudit?.(),
    };
  } finally {
    await runtime.stop();
    log?.end(runtime.exit ? describeExit(runtime.exit) : "it was stopped");
  }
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
