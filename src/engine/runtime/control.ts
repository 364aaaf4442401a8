// The healthy first launch: shows that the runtime can be driven at all, and how.
import { CONTROL, faulty, greeted, stdio } from "../../../suites/runtime/cases.js";
import { placeholdersIn } from "../../drivers/runtime/command.js";
import { AMPLE_BUDGET_MS } from "../../drivers/runtime/launch.js";
import { preview } from "../../protocol/json.js";
import { stepsIn } from "../../protocol/runtime/model.js";
import { membersOf } from "../../protocol/runtime/outcomes.js";
import { type Seen, stepsOf } from "../../protocol/runtime/seen.js";
import { isInitialize, isStep, paramsOf } from "../../protocol/runtime/traffic.js";
import { LEGACY_VERSION } from "../../protocol/version.js";
import type { Context } from "../context.js";
import { Incomplete, UsageError } from "../../errors.js";
import type { Launcher } from "./launcher.js";

/** A whole healthy run, start-up and all, takes far longer than any one call of it. Whole seconds suit every runtime. */
const TIMEOUT_SECONDS = { perControlSecond: 1.5, least: 1, most: 5 };

const STEPLESS_CONTROL = stdio(greeted(faulty("error-at-initialize")));

/** Whether to pass --audit-out and --max-duration, in the order in which it is tried. */
const OPTIONAL_FLAGS = [
  { takesAudit: true, takesBudget: true },
  { takesAudit: true, takesBudget: false },
  { takesAudit: false, takesBudget: true },
  { takesAudit: false, takesBudget: false },
];

export async function runControl(launcher: Launcher, context: Context): Promise<Seen> {
  const { settings } = context;
  const plan = launcher.stepsLeft < stepsIn(CONTROL) ? STEPLESS_CONTROL : CONTROL;
  const timeoutMs = Math.max(1000 * Math.ceil(settings.timeoutMs / 1000), settings.runtimeTimeoutMs ?? 0);
  const failures: Seen[] = [];
  for (const flags of waysToCall(context)) {
    Object.assign(launcher.traits, flags);
    const budgetMs = flags.takesBudget ? AMPLE_BUDGET_MS : undefined;
    const seen = await launcher.play(() => plan, { pace: "patient", timeoutMs, budgetMs });
    if (!seen) break;
    if (!troubleWith(seen)) return learnFrom(seen, launcher, context);
    failures.push(seen);
    // A flag is refused at once, before any agent is started.
    if (seen.launch.journal.length > 0 || !seen.launch.exit) break;
  }
  const shown = failures.at(-1)?.launch.journal.length ? failures.at(-1) : failures[0];
  if (!shown) throw new Incomplete("--max-steps leaves no room for the healthy control run.");
  const { command, stderr } = shown.launch;
  const said = stderr.trim() === "" ? "Its stderr is empty." : `Its stderr:\n${stderr.trimEnd()}`;
  throw new Incomplete(`The healthy control run failed: ${troubleWith(shown) ?? ""}.\nCommand: ${command}\n${said}`);
}

function waysToCall({ settings, warnings }: Context): typeof OPTIONAL_FLAGS {
  const named = placeholdersIn(settings.target);
  if (named.length === 0) return OPTIONAL_FLAGS;
  const missing = (["manifest", "report"] as const).find((name) => !named.includes(name));
  if (missing) throw new UsageError(`--target: a command with placeholders needs {${missing}} too`);
  if (!named.includes("timeout")) warnings.add("The target has no {timeout}, so it must read ECP_RPC_TIMEOUT.");
  return [{ takesAudit: named.includes("audit"), takesBudget: named.includes("max-duration") }];
}

function troubleWith({ aborted, received, plan }: Seen): string | undefined {
  if (aborted) return aborted;
  if (received.some(plan === CONTROL ? isStep : isInitialize)) return undefined;
  const last = received.at(-1);
  if (!last) return "the runtime wrote a report, but never called the agent";
  return `the runtime wrote a report, but sent no step; the last that the agent received was ${preview(last.text)}`;
}

function learnFrom(seen: Seen, { traits }: Launcher, { settings, target, warnings }: Context): Seen {
  const { perControlSecond, least, most } = TIMEOUT_SECONDS;
  const seconds = Math.ceil((perControlSecond * (seen.launch.endedAt - seen.launch.startedAt)) / 1000);
  traits.timeoutMs = settings.runtimeTimeoutMs ?? 1000 * Math.min(most, Math.max(least, seconds));
  traits.givesReasons = seen.givesReasons;
  traits.countsEachStep = stepsOf(seen).every(({ outcome }) => outcome?.checks);

  const { name, version } = membersOf(seen.run?.audit?.runtime);
  const greeting = seen.received.find(isInitialize);
  const offer = greeting && (paramsOf(greeting).protocol_version ?? LEGACY_VERSION);
  target.name = typeof name === "string" ? [name, version].filter((part) => typeof part === "string").join(" ") : null;
  target.protocolVersion = typeof offer === "string" ? offer : null;
  if (placeholdersIn(settings.target).length === 0) {
    if (!traits.takesAudit) warnings.add("The runtime refuses --audit-out, so it was run without.");
    if (!traits.takesBudget) warnings.add("The runtime refuses --max-duration, so it was run without.");
  }
  return seen;
}
