import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { holdMs } from "../../../fault-agents/actions.js";
import { JOURNAL_FILE, type JournalEntry } from "../../../fault-agents/script.js";
import { FILE_BYTES } from "../../protocol/limits.js";
import { describeExit } from "../../system/exit.js";
import { ProcessTree } from "../../system/process-tree.js";
import { pause, within } from "../../system/wait.js";
import { outlivesInput, stalls, stepsIn, waitsIn } from "../case/model.js";
import { specsOf, type Plan } from "../case/plan.js";
import type { Launch } from "../record/launch.js";
import { commandLine, placeholdersIn } from "./command.js";
import { startFaultAgents } from "./fault-agents.js";
import { MANIFEST_FILE, MANIFEST_NAME, manifestFiles } from "./manifest.js";
import { journalSize, readJournal, readWritten } from "./written.js";

/** Stands for "no budget" where a placeholder needs a number. */
export const AMPLE_BUDGET_MS = 86_400_000;

const POLL_MS = 50;
/** How long the journal stays still before a launch counts as waiting: soon if its plan has waits, else much later. */
const QUIET_MS = { planned: 100, unplanned: 3000 };
/** How long an agent may take to die after its runtime has ended. */
const DYING_MS = { short: 500, long: 2000 };
/** A runtime that calls its agents in a loop makes no progress past this many times the calls of its plan. */
const MOST_PROGRESS_PER_CALL = 10;
const LEGACY_WORDS = /legacy|protocol_version|(?<![\d.])0\.1(?![\d]|\.\d|\s*m?s\b)/i;

export interface LaunchOptions {
  target: string;
  /** Created here; the caller removes it. */
  folder: string;
  cwd: string | undefined;
  env: Record<string, string>;
  asksForAudit: boolean;
  /** The user allows manifests with an llm_judge grader. */
  llmJudge?: boolean;
  timeoutMs: number;
  budgetMs: number | undefined;
  hasLongWaits: boolean;
  /** How long the runtime may do nothing, beyond the waits of the plan, before the watchdog ends it. */
  idleLimitMs: number;
  signal: AbortSignal;
  /** Told when the launch has begun to wait, and so needs no processor. */
  onQuiet(): void;
}

/** Writes the manifest of a plan, runs the runtime on it to its end, and collects what it and the agents wrote. */
export async function launch(plan: Plan, options: LaunchOptions): Promise<Launch> {
  const { folder, timeoutMs } = options;
  mkdirSync(folder, { recursive: true });
  const agents = await startFaultAgents(plan, folder, timeoutMs);
  try {
    const files = manifestFiles(plan, agents.target);
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const hash = createHash("sha256").update(files[MANIFEST_FILE] ?? "");
    const manifest = { name: MANIFEST_NAME, digest: `sha256:${hash.digest("hex")}`, target: agents.mark };
    const earlier = plan.twice ? await runOnce(plan, options) : undefined;
    if (earlier?.journal.length) truncateSync(join(folder, JOURNAL_FILE));
    return { ...(await runOnce(plan, options)), manifest, earlier };
  } finally {
    await agents.close();
  }
}

async function runOnce(plan: Plan, options: LaunchOptions): Promise<Omit<Launch, "manifest">> {
  const { target, folder, cwd, asksForAudit, timeoutMs, hasLongWaits, signal } = options;
  const placeholders = placeholdersIn(target);
  const budgetMs = options.budgetMs ?? (placeholders.includes("max-duration") ? AMPLE_BUDGET_MS : undefined);
  const [report, audit] = [join(folder, "report.json"), join(folder, "audit.json")];
  for (const file of [report, audit]) rmSync(file, { force: true, recursive: true });
  const timeout = String(timeoutMs / 1000);
  const command = commandLine(target, {
    manifest: join(folder, MANIFEST_FILE),
    report,
    audit: asksForAudit ? audit : undefined,
    timeout,
    "max-duration": budgetMs === undefined ? undefined : String(budgetMs / 1000),
  });
  const direct = [process.env.no_proxy ?? process.env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
  const env = {
    NO_PROXY: direct,
    no_proxy: direct,
    ...options.env,
    ECP_RPC_TIMEOUT: placeholders.length > 0 && !placeholders.includes("timeout") ? timeout : undefined,
    ECP_MAX_DURATION: undefined,
  };

  signal.throwIfAborted();
  const startedAt = Date.now();
  const runtime = new ProcessTree(command, { cwd, env });
  try {
    let mentionsLegacy = false;
    const listens = plan.scenarios.some(({ initialize }) => initialize);
    const listen = (chunk: Buffer) => (mentionsLegacy ||= listens && LEGACY_WORDS.test(chunk.toString()));
    for (const output of [runtime.stdout, runtime.stderr]) output.on("data", listen);
    runtime.stdin.on("error", () => undefined).end();

    const lagMs = await watch(runtime, plan, options);
    const [endedAt, exit] = [Date.now(), runtime.exit];
    const journal = readJournal(folder);
    const survivors = exit ? await survivorsOf(journal, DYING_MS[hasLongWaits ? "long" : "short"], signal) : [];
    await runtime.stop();
    const scrub = (text: string) => text.replaceAll(folder, "<scratch>");
    return {
      ...{ plan, hasLongWaits, timeoutMs, budgetMs, startedAt, endedAt, lagMs, journal, survivors, mentionsLegacy },
      command: scrub(command),
      exit: exit && { code: exit.code, description: describeExit(exit) },
      stderr: scrub(runtime.stderrTail.toString()),
      report: readWritten(report, scrub),
      audit: asksForAudit ? readWritten(audit, scrub) : undefined,
    };
  } finally {
    await runtime.stop();
  }
}

/** Returns when the runtime ends, or when it has left its agents alone for too long. Gives our own longest lag. */
async function watch(runtime: ProcessTree, plan: Plan, options: LaunchOptions): Promise<number> {
  const { folder, timeoutMs, idleLimitMs, signal } = options;
  const waits = waitsIn(plan) > 0;
  const longestWait = plan.scenarios.flatMap(specsOf).some(stalls) ? holdMs(timeoutMs) : waits ? 2 * timeoutMs : 0;
  let progressLeft = MOST_PROGRESS_PER_CALL * (stepsIn(plan) + 2 * plan.scenarios.length);
  let [size, stillSince] = [0, performance.now()];
  let [lagMs, polledAt] = [0, performance.now()];
  for (;;) {
    const hasEnded = await within(POLL_MS, runtime.exited, signal);
    [lagMs, polledAt] = [Math.max(lagMs, performance.now() - polledAt - POLL_MS), performance.now()];
    if (hasEnded) return lagMs;
    const now = journalSize(folder);
    if (now > size && progressLeft-- > 0) [size, stillSince] = [now, performance.now()];
    const stillMs = performance.now() - stillSince;
    if (stillMs > longestWait + idleLimitMs || now > FILE_BYTES) return lagMs;
    if (size > 0 && stillMs > QUIET_MS[waits ? "planned" : "unplanned"]) options.onQuiet();
  }
}

/** Only an agent that outlives its input can show whether the runtime ended it. */
async function survivorsOf(journal: JournalEntry[], ms: number, signal: AbortSignal): Promise<number[]> {
  const stubborn = journal.filter((entry) => entry.event === "received" && outlivesInput(entry));
  const living = () => stubborn.map(({ agent }) => agent).filter(isRunning);
  for (const end = performance.now() + ms; living().length > 0 && performance.now() < end;)
    await pause(POLL_MS, signal);
  return living();
}

function isRunning(pid: number): boolean {
  try {
    // Where nothing reaps orphans, as in many containers, a dead one stays as a zombie.
    if (process.platform === "linux") return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
