// The healthy first launch: shows that the runtime can be driven at all, and how.
import type { Context } from "../core/context.js";
import { LEGACY_VERSION } from "../protocol/ecp.js";
import { membersOf, preview } from "../protocol/json.js";
import { Incomplete, UsageError } from "../system/errors.js";
import { faulty, startingWith, stdio } from "./case/builders.js";
import { stepsIn } from "./case/model.js";
import { HEALTHY_RUN } from "./case/runs.js";
import { placeholdersIn } from "./launch/command.js";
import { AMPLE_BUDGET_MS } from "./launch/invocation.js";
import type { Launcher, Traits } from "./launch/launcher.js";
import { type RuntimeRecord, stepsOf } from "./record/record.js";
import { isInitialize, isStep, paramsOf } from "./record/traffic.js";

/**
 * A whole healthy run, start-up and all, takes far longer than any one call of it. Whole seconds
 * suit every runtime.
 */
const TIMEOUT_SECONDS = { perHealthySecond: 1.5, least: 1, most: 5 };

const STEPLESS_RUN = stdio(startingWith(faulty("error-at-initialize")));

/** Whether to pass --audit-out and --max-duration, in the order in which it is tried. */
const OPTIONAL_FLAGS = [
  { takesAudit: true, takesBudget: true },
  { takesAudit: true, takesBudget: false },
  { takesAudit: false, takesBudget: true },
  { takesAudit: false, takesBudget: false },
];

const OTHER_FLAGS =
  'If the runtime has other flags, put placeholders in --target, and none are appended: --target "myrt {manifest} -o {report} --deadline {timeout}". There are also {audit} and {max-duration}.';

export async function playHealthyRun(launcher: Launcher, context: Context): Promise<RuntimeRecord> {
  const plan = context.budget.left < stepsIn(HEALTHY_RUN) ? STEPLESS_RUN : HEALTHY_RUN;
  const timeoutMs = launcher.ampleTimeoutMs;
  const failures: RuntimeRecord[] = [];
  for (const flags of waysToCall(context)) {
    Object.assign(launcher.traits, flags);
    const budgetMs = flags.takesBudget ? AMPLE_BUDGET_MS : undefined;
    const record = await launcher.play(() => plan, { wait: "long", timeoutMs, budgetMs });
    if (!record) break;
    if (!troubleWith(record)) {
      learnTraits(record, launcher.traits, context);
      identifyTarget(record, context);
      warnOfRefusedFlags(launcher.traits, context);
      return record;
    }
    failures.push(record);
    if (!mayHaveRefusedFlag(record)) break;
  }
  // The launch that came furthest says most. Of those that were all refused, that is the first.
  const shown = failures.find(({ launch }) => launch.journal.length > 0) ?? failures[0];
  if (!shown) throw new Incomplete("--max-steps leaves no room for the healthy run.");
  throw new Incomplete(describeFailure(shown, context.settings.target));
}

/** A flag is refused at once, before any agent is started or any report is written. */
function mayHaveRefusedFlag({ launch }: RuntimeRecord): boolean {
  return launch.journal.length === 0 && !launch.report.value && launch.exit !== undefined;
}

function describeFailure(record: RuntimeRecord, target: string): string {
  const { command, stderr, report } = record.launch;
  const lines = [
    `The healthy run failed: ${troubleWith(record) ?? ""}.`,
    `Command: ${command}`,
    stderr.trim() === "" ? "Its stderr is empty." : `Its stderr:\n${stderr.trimEnd()}`,
  ];
  const hasFlagsAppended = placeholdersIn(target).length === 0;
  if (hasFlagsAppended && !report.value) lines.push(OTHER_FLAGS);
  return lines.join("\n");
}

function waysToCall({ settings, warnings }: Context): typeof OPTIONAL_FLAGS {
  const named = placeholdersIn(settings.target);
  const mayAskForAudit = settings.auditGlob === undefined;
  if (named.length === 0) {
    return OPTIONAL_FLAGS.filter(({ takesAudit }) => mayAskForAudit || !takesAudit);
  }
  if (named.includes("audit") && !mayAskForAudit) {
    throw new UsageError("--audit-glob is for a --target without {audit}; give only one of them");
  }
  const missing = (["manifest", "report"] as const).find((name) => !named.includes(name));
  if (missing) throw new UsageError(`--target: a command with placeholders needs {${missing}} too`);
  if (!named.includes("timeout")) {
    warnings.add("The target has no {timeout}, so it must read ECP_RPC_TIMEOUT.");
  }
  return [{ takesAudit: named.includes("audit"), takesBudget: named.includes("max-duration") }];
}

function troubleWith({ aborted, received, plan }: RuntimeRecord): string | undefined {
  if (aborted) return aborted;
  if (received.some(plan === HEALTHY_RUN ? isStep : isInitialize)) return undefined;
  const last = received.at(-1);
  if (!last) return "the runtime wrote a report, but never called the agent";
  return `the runtime wrote a report, but sent no step; the last that the agent received was ${preview(last.text)}`;
}

function learnTraits(record: RuntimeRecord, traits: Traits, { settings }: Context): void {
  const { perHealthySecond, least, most } = TIMEOUT_SECONDS;
  const healthyMs = record.launch.endedAt - record.launch.startedAt;
  const seconds = Math.ceil((perHealthySecond * healthyMs) / 1000);
  traits.timeoutMs = settings.runtimeTimeoutMs ?? 1000 * Math.min(most, Math.max(least, seconds));
  traits.givesReasons = record.givesReasons;
  traits.countsEachStep = stepsOf(record).every(({ outcome }) => outcome?.checks);
}

function identifyTarget({ run, received }: RuntimeRecord, { target }: Context): void {
  const { name, version } = membersOf(run?.audit?.runtime);
  const words = [name, version].filter((word) => typeof word === "string");
  target.name = typeof name === "string" ? words.join(" ") : null;

  const initialize = received.find(isInitialize);
  const offer = initialize && (paramsOf(initialize).protocol_version ?? LEGACY_VERSION);
  target.protocolVersion = typeof offer === "string" ? offer : null;
}

function warnOfRefusedFlags(traits: Traits, { settings, warnings }: Context): void {
  if (placeholdersIn(settings.target).length > 0) return;
  if (!traits.takesAudit && settings.auditGlob === undefined) {
    warnings.add(
      "The runtime refuses --audit-out, so it was run without. If it writes an audit file in another way, use placeholders in --target, with {audit}, or --audit-glob.",
    );
  }
  if (!traits.takesBudget) {
    warnings.add(
      "The runtime refuses --max-duration, so it was run without. If its flag has another name, use placeholders in --target, with {max-duration}.",
    );
  }
}
