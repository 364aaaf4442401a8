// Writes what settling has decided into the results of the run.

import type { Failure } from "../../report/schema.js";
import { blocked, type Check, skip } from "../check.js";
import type { Context } from "../context.js";
import type { RuleViolation } from "../judge.js";
import type { Finding } from "../result-store.js";
import { isolate, type Trial } from "../trial.js";
import type { Replays } from "./replays.js";
import { isErrorReply, type Sighting } from "./sighting.js";

const NOISE = skip("The agent's replies vary from try to try, so nothing could be compared.");
const NO_ROOM =
  "the case could not be played again to find out. That takes steps under --max-steps, a machine that is not too busy, and --start for an HTTP agent that has stopped";

interface Failed<Case, Recorded> {
  /** The check that fails, and the check of the rule that was broken. */
  owner: Check<Recorded>;
  rule: Check<Recorded>;
  sighting: Sighting<Case, Recorded>;
  /** The violation as the trial first showed it. */
  first: RuleViolation<Recorded>;
  trial: Trial<Case, Recorded>;
  replays: Replays<Case, Recorded>;
}

export function findingOf<Case, Recorded>(
  failed: Failed<Case, Recorded>,
  view: (found: RuleViolation<Recorded>) => Failure["record"],
): Finding {
  const { owner, rule, sighting, first, trial, replays } = failed;
  const proof = sighting.waitedInFull ?? sighting;
  const shown = howShown(trial, replays);
  const isSteady = shown !== "in-company" && replays.seen.times === replays.seen.of;
  const isOwnCase = trial.origin === "scripted" && isolate(trial, first).owners?.includes(owner);
  return {
    owner,
    rule,
    violation: proof.violation,
    advice: owner.advise?.(proof.record, proof.violation),
    shown,
    seen: replays.seen,
    record: view(proof),
    where: trial.where?.(first.violation),
    transport: trial.transport,
    recorded: trial.recorded,
    case: sighting.case,
    scripted: isSteady && (trial.origin === "healthy" || isOwnCase === true),
  };
}

function howShown<Case, Recorded>(
  trial: Trial<Case, Recorded>,
  { seen, neededEarlierTraffic }: Replays<Case, Recorded>,
): Failure["shown"] {
  if (neededEarlierTraffic) return "in-company";
  if (seen.times > 1) return "alone";
  if (seen.of > 1) return "once";
  return trial.fresh && !trial.isolate ? "alone" : "unconfirmed";
}

/** An error or a difference that came by chance is no evidence, for the rule or against it. */
export function noteChance<Recorded>(found: RuleViolation<Recorded>, { results }: Context): void {
  const why = `${whatWasSeen(found)} That came by chance, and nothing else tested the rule.`;
  results.explainIfUnexercised(found.rule, isErrorReply(found) ? blocked(why) : NOISE);
}

export function noteUnsettled<Recorded>(
  found: RuleViolation<Recorded>,
  suspects: Check<Recorded>[],
  { results }: Context,
): void {
  const why = blocked(`${whatWasSeen(found)} ${whatIsOpen(found, suspects)}, and ${NO_ROOM}.`);
  for (const check of results.isSelected(found.rule) ? [found.rule] : suspects) {
    results.setStatus(check, why);
  }
}

function whatIsOpen<Recorded>(found: RuleViolation<Recorded>, suspects: Check<Recorded>[]): string {
  if (isErrorReply(found) || found.violation.isDifference) return "It may have come by chance";
  if (found.violation.provisional || suspects.length === 0) return "It may only have been slow";
  return `The traffic of ${suspects.map(({ id }) => id).join(", ")} may be the cause`;
}

export function whatWasSeen<Recorded>({ violation }: RuleViolation<Recorded>): string {
  return `Expected ${violation.expected}, and got ${violation.actual}.`;
}
