// The command line and the environment with which the runtime is started on a plan.
import { join } from "node:path";
import type { Plan } from "../case/plan.js";
import { commandLine, placeholdersIn } from "./command.js";
import { MANIFEST_FILE } from "./manifest.js";
import { AGENT_VARIABLE } from "./target-words.js";
import { AUDIT_FILE, REPORT_FILE } from "./written.js";

/** Stands for "no budget" where a placeholder needs a number. */
export const AMPLE_BUDGET_MS = 86_400_000;
/**
 * In a run that is to be interrupted a call gets this many timeouts, so that the signal is first.
 */
const TIMEOUTS_BEFORE_INTERRUPT = 3;

interface InvocationOptions {
  target: string;
  env: Record<string, string>;
  folder: string;
  asksForAudit: boolean;
  timeoutMs: number;
  budgetMs: number | undefined;
}

export function invocationOf(plan: Plan, options: InvocationOptions) {
  const { target, folder, asksForAudit } = options;
  const placeholders = placeholdersIn(target);
  const timeoutMs = options.timeoutMs * (plan.interrupt ? TIMEOUTS_BEFORE_INTERRUPT : 1);
  const budgetMs =
    options.budgetMs ?? (placeholders.includes("max-duration") ? AMPLE_BUDGET_MS : undefined);
  const timeout = inSeconds(plan.zeroLimit === "timeout" ? 0 : timeoutMs);
  const budget = inSeconds(plan.zeroLimit === "budget" ? 0 : budgetMs);

  const lacksTimeoutPlaceholder = placeholders.length > 0 && !placeholders.includes("timeout");
  const isTimeoutInVariable = plan.variable === "ECP_RPC_TIMEOUT" || lacksTimeoutPlaceholder;
  const isBudgetInVariable = plan.variable === "ECP_MAX_DURATION";
  const command = commandLine(target, {
    manifest: join(folder, MANIFEST_FILE),
    report: join(folder, REPORT_FILE),
    audit: asksForAudit ? join(folder, AUDIT_FILE) : undefined,
    timeout: isTimeoutInVariable ? undefined : timeout,
    "max-duration": isBudgetInVariable ? undefined : budget,
  });
  const env = {
    ...noProxyForAgents(),
    ...options.env,
    ...AGENT_VARIABLE,
    ECP_RPC_TIMEOUT: isTimeoutInVariable ? timeout : undefined,
    ECP_MAX_DURATION: isBudgetInVariable ? budget : undefined,
  };
  return { command, env, budgetMs };
}

const inSeconds = (ms: number | undefined) => (ms === undefined ? undefined : String(ms / 1000));

/** A proxy that the user has set could not reach the fault agents on this machine. */
function noProxyForAgents() {
  const others = process.env.no_proxy ?? process.env.NO_PROXY;
  const hosts = others ? `${others},127.0.0.1` : "127.0.0.1";
  return { NO_PROXY: hosts, no_proxy: hosts };
}
