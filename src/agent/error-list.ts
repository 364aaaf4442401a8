// Each distinct error that a valid step drew, whether or not it fails a check.

import { type Check, hardened, PRACTICE, type Violation } from "../core/check.js";
import type { Context } from "../core/context.js";
import type { RuleViolation } from "../core/judge.js";
import type { ListedError } from "../core/listed-error.js";
import { isolate } from "../core/trial.js";
import type { Engine, Settled } from "../core/verdict/engine.js";
import { WAIT_OR_SLOW_DOWN } from "../core/verdict/provider.js";
import { isErrorReply, type Sighting } from "../core/verdict/sighting.js";
import type { Transport } from "../protocol/ecp.js";
import { shorten } from "../protocol/json.js";
import { Incomplete } from "../system/errors.js";
import type { AgentCase } from "./case/move.js";
import { isAlone } from "./record/calls.js";
import { errorOfStep, isLoneOwedStep, type StepError } from "./record/errors.js";
import { paramsOf } from "./record/message.js";
import type { AgentRecord, Call } from "./record/record.js";
import type { AgentTrial } from "./shared-session.js";

/** An agent can make up a new message for every error. */
const MOST_ERRORS = 20;
const KEPT_INPUT_CHARACTERS = 500;
/**
 * One message may come by chance for one input and every time for another, so several are tried.
 */
const MOST_INPUTS_TRIED = 3;
/** An agent has shown too little if more than this share of so many steps drew an error. */
const TOO_OFTEN = { share: 1 / 3, leastSteps: 12 };

/** One error reply of a trial. */
interface Drawn {
  trial: AgentTrial;
  call: Call;
  pattern: string;
  entry: ListedError;
  /** The check that has already failed for an error at such a step. */
  failedCheck?: string | undefined;
}

export class ErrorList {
  /** The errors of which it is still open whether their input draws them every time. */
  private readonly open: Drawn[] = [];
  private readonly inputsTried = new Map<ListedError, number>();
  private readonly owedSteps = { all: 0, errors: 0, lastError: "" };

  constructor(private readonly context: Context) {}

  /** Enters the trial's errors in the list. */
  count(trial: AgentTrial): Drawn[] {
    const { errors, warnings } = this.context;
    const drawn: Drawn[] = [];
    for (const call of trial.newCalls) {
      const error = errorOfStep(call);
      if (!error) continue;
      const { pattern } = error;
      if (!errors.has(pattern) && errors.size >= MOST_ERRORS) {
        warnings.add(`Only the first ${MOST_ERRORS} distinct error replies are listed.`);
        continue;
      }
      const entry = errors.get(pattern) ?? {
        ...exampleOf(call, error),
        count: 0,
        outcome: "unsettled",
      };
      errors.set(pattern, entry);
      entry.count++;
      drawn.push({ trial, call, pattern, entry });
    }
    return drawn;
  }

  /** Notes what the engine has made of an error. */
  noteSettlement({ found, settlement }: Settled<AgentCase, AgentRecord>, transport: Transport) {
    const pattern = found.violation.errorPattern ?? "";
    const entry = this.context.errors.get(pattern);
    if (!entry || entry.outcome === "steady") return;
    if (settlement.kind === "fails") {
      keepCase({ pattern, entry }, settlement.sighting, transport);
      entry.outcome = "steady";
      entry.check = settlement.check.id;
    } else if (settlement.kind === "chance" && !entry.saved) {
      entry.outcome = "chance";
    }
  }

  /** An error stays open if no rule forbids it, or if its check had already failed for another. */
  noteUntried(drawn: Drawn, settled: Settled<AgentCase, AgentRecord>[]): void {
    const { call, entry } = drawn;
    const { settlement } =
      settled.find(({ found }) => isErrorReply(found) && found.violation.at === call.exchange.at) ??
      {};
    if (entry.outcome === "steady") return;
    if (settlement?.kind === "known") {
      drawn.failedCheck = settlement.check?.id;
      this.leaveOpen(drawn);
    } else if (!settlement) {
      if (entry.outcome === "unsettled") entry.outcome = "allowed";
      this.leaveOpen(drawn);
    }
  }

  /**
   * For each open error, finds a small case that draws it every time, as far as steps can be
   * spared.
   */
  async lookForCases(engine: Engine<AgentCase, AgentRecord>): Promise<void> {
    for (const drawn of this.open.splice(0)) await this.lookForCase(drawn, engine);
  }

  private leaveOpen(drawn: Drawn): void {
    // A reordered step may draw an error, and playing it again would repeat the user's inputs.
    if (drawn.call.exchange.move.reordered) return;
    const alike = this.open.filter(({ entry }) => entry === drawn.entry);
    if (alike.length < MOST_INPUTS_TRIED) this.open.push(drawn);
  }

  private async lookForCase(drawn: Drawn, engine: Engine<AgentCase, AgentRecord>): Promise<void> {
    const { trial, call, pattern, entry } = drawn;
    const tried = this.inputsTried.get(entry) ?? 0;
    if (entry.saved || tried >= MOST_INPUTS_TRIED) return;
    const rule = drawsNoError(pattern);
    const found = { rule, violation: violationAt(call, pattern), record: trial.record };
    if (!engine.canSpareExperiment(isolate(trial, found).case)) return;

    this.inputsTried.set(entry, tried + 1);
    const result = await engine.caseOfError(found, trial);
    if (entry.outcome === "steady") return;
    if (result === "chance") entry.outcome = "chance";
    if (typeof result === "string" || !keepCase(drawn, result, trial.transport)) return;
    const isOwed = isLoneOwedStep(call, trial.record);
    // Shrinking may have dropped what excused the error, such as odd text in an earlier step.
    entry.check = isOwed ? drawn.failedCheck : await checkFailedBy(result, trial, engine);
    entry.outcome = isOwed || entry.check !== undefined ? "steady" : "allowed";
  }

  /** Counts the steps that must give a result. Those of an outage that has ended are left out. */
  countOwedSteps({ newCalls, record }: AgentTrial): void {
    const { owedSteps } = this;
    for (const call of newCalls) {
      if (!isLoneOwedStep(call, record)) continue;
      owedSteps.all++;
      const error = errorOfStep(call);
      if (!error) continue;
      owedSteps.errors++;
      owedSteps.lastError = `${error.code} ${error.message}`;
    }
  }

  /** Throws if the agent erred too often to be graded, unless a check fails for that. */
  refuseIfTooMany(): void {
    const { all, errors, lastError } = this.owedSteps;
    if (all < TOO_OFTEN.leastSteps || errors <= TOO_OFTEN.share * all) return;
    if ([...this.context.errors.values()].some(({ check }) => check !== undefined)) return;
    throw new Incomplete(
      `${errors} of the ${all} steps that must give a result drew an error, so the agent has shown too little. The last was: ${lastError}\n${WAIT_OR_SLOW_DOWN}`,
    );
  }
}

/** Has the engine settle the error in a case of its own. Gives the check that fails for it, if any. */
async function checkFailedBy(
  { case: testCase, record, violation }: Sighting<AgentCase, AgentRecord>,
  { transport, origin }: AgentTrial,
  engine: Engine<AgentCase, AgentRecord>,
): Promise<string | undefined> {
  const trial = { case: testCase, record, transport, origin, fresh: true };
  const isOther = (found: RuleViolation<AgentRecord>) =>
    !isErrorReply(found) || found.violation.at !== violation.at;
  const [settled] = await engine.examine(trial, isOther);
  return settled && "check" in settled.settlement ? settled.settlement.check?.id : undefined;
}

function exampleOf(call: Call, { code, message }: StepError) {
  const input = shorten(String(paramsOf(call).input), KEPT_INPUT_CHARACTERS);
  const occasion: ListedError["occasion"] = isAlone(call) ? undefined : "overlap";
  return { code, message, input, occasion };
}

/** Makes the sighting the entry's example, unless it shows another error. Says whether it did. */
function keepCase(
  { pattern, entry }: Pick<Drawn, "pattern" | "entry">,
  sighting: Sighting<AgentCase, AgentRecord>,
  transport: Transport,
): boolean {
  const call = sighting.record.calls.find((each) => {
    return each.exchange.at === sighting.violation.at && errorOfStep(each)?.pattern === pattern;
  });
  const error = call && errorOfStep(call);
  if (!error) return false;
  Object.assign(entry, exampleOf(call, error));
  // Earlier steps are worth a word only here, where shrinking has dropped those that it could.
  if (call.exchange.before.steps > 0) entry.occasion ??= "later-step";
  entry.saved = { case: sighting.case, transport };
  return true;
}

function violationAt({ exchange }: Call, errorPattern: string): Violation {
  const seen = { expected: "a result", actual: "an error", cause: "error-reply" } as const;
  return { kind: "violated", at: exchange.at, errorPattern, ...seen };
}

/** Not a check of the suite. It lets the engine look for this one error in other plays. */
function drawsNoError(pattern: string): Check<AgentRecord> {
  const { tier, ...rule } = hardened(PRACTICE, "A step draws no error.");
  return {
    id: "an error reply",
    tier,
    rule,
    fix: "",
    judge: ({ calls }) =>
      calls
        .filter((call) => errorOfStep(call)?.pattern === pattern)
        .map((call) => violationAt(call, pattern)),
  };
}
