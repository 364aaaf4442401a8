import { Incomplete } from "../system/errors.js";
import { blocked, skip } from "./check.js";
import type { Context, RoleRunner } from "./context.js";
import type { RepetitionPlan } from "./repetition.js";
import { type SavedCase, subjectOf } from "./saved-case.js";

/** The chance that a fault which is still there may slip through. */
const MISS = 0.05;
/** The most launches that one case gets for that. */
const MOST_TRIES = 100;
/** For a case with steps that was played only once, so that nobody knows how often it fails. */
const TRIES_AT_UNKNOWN_RATE = 3;

/** Enough tries to see a fault again that comes as often as this one did. */
function triesFor({ times, of }: NonNullable<SavedCase["seen"]>, steps: number): number {
  if (of === 1 && steps > 0) return TRIES_AT_UNKNOWN_RATE;
  return Math.min(MOST_TRIES, Math.max(1, Math.ceil(Math.log(MISS) / Math.log(1 - times / of))));
}

export async function replayAll(
  runner: RoleRunner<unknown>,
  plan: RepetitionPlan,
  context: Context,
) {
  const { results, budget, warnings, cost } = context;
  const checkOf = (saved: SavedCase) => plan.checks.find(({ id }) => id === saved.check);
  const play = (saved: SavedCase) => runner.replay(saved.case, saved.transport, saved.check);
  const refusals: string[] = [];
  const played: { saved: SavedCase; steps: number }[] = [];

  for (const saved of plan.cases) {
    const stepsBefore = cost.steps;
    const whyNot = await play(saved);
    const check = checkOf(saved);
    const untested = whyNot
      ? skip(whyNot)
      : blocked("Its case no longer puts the rule to the test.");
    if (check) results.explainIfUnexercised(check, untested);
    if (whyNot === undefined) played.push({ saved, steps: cost.steps - stepsBefore });
    else refusals.push(`The case for ${subjectOf(saved)} was not played: ${whyNot}`);
  }
  if (played.length === 0) throw new Incomplete(refusals.join("\n"));
  for (const refusal of refusals) warnings.add(refusal);

  // Every case has had one try, and those that came by chance share the steps that are left.
  for (const [index, { saved, steps }] of played.entries()) {
    const check = checkOf(saved);
    if (!check) continue;
    const { seen = { times: 1, of: 1 } } = saved;
    const wanted = triesFor(seen, steps);
    const ownSteps = budget.left / (played.length - index);
    const affordable = steps > 0 ? 1 + Math.floor(ownSteps / steps) : Infinity;
    let tries = 1;
    while (!results.hasFailed(check) && tries < Math.min(wanted, affordable)) {
      await play(saved);
      tries++;
    }
    if (results.hasFailed(check)) continue;
    const note = `The saved failure came in 0 of ${tries} ${tries === 1 ? "try" : "tries"}.`;
    results.notePass(check, note);
    const limit = tries < wanted ? " A higher --max-steps allows more tries." : "";
    warnings.add(`${check.id}: ${note} ${oddsOfMissing(seen, tries)}${limit}`);
  }
}

function oddsOfMissing({ times, of }: NonNullable<SavedCase["seen"]>, tries: number): string {
  const rate = `It was first seen in ${times} of ${of}`;
  if (times === of) return `${rate}.`;
  const percent = Math.max(1, Math.round(100 * (1 - times / of) ** tries));
  return `${rate}, so if it is still there, a replay like this misses it about ${percent}% of the time.`;
}
