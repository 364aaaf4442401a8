import { Incomplete } from "../system/errors.js";
import { blocked, skip } from "./check.js";
import type { Context, RoleRunner } from "./context.js";
import type { RepetitionPlan } from "./repetition.js";
import type { SavedCase } from "./saved-case.js";

/** The chance that a fault which is still there may slip through, and the most launches that one case gets for that. */
const [MISS, MOST_TRIES] = [0.05, 100];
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
  const { cases, checks } = plan;
  const { results, budget, warnings } = context;
  const refusals: string[] = [];
  const played: { saved: SavedCase; steps: number }[] = [];
  const play = (saved: SavedCase) => runner.replay(saved.case, saved.transport, saved.check);

  for (const saved of cases) {
    const before = context.cost.steps;
    const whyNot = await play(saved);
    const untested = whyNot
      ? skip(whyNot)
      : blocked("Its case no longer puts the rule to the test.");
    for (const check of checks)
      if (check.id === saved.check) results.explainIfUnexercised(check, untested);
    if (whyNot === undefined) played.push({ saved, steps: context.cost.steps - before });
    else refusals.push(`The case for ${saved.check} was not played: ${whyNot}`);
  }
  if (played.length === 0) throw new Incomplete(refusals.join("\n"));
  for (const refusal of refusals) warnings.add(refusal);

  // Every case has had one try, and those that came by chance share the steps that are left.
  for (const [index, { saved, steps }] of played.entries()) {
    const check = checks.find(({ id }) => id === saved.check);
    const { seen = { times: 1, of: 1 } } = saved;
    const share =
      steps > 0 ? 1 + Math.floor(budget.left / (played.length - index) / steps) : Infinity;
    let tries = 1;
    for (
      ;
      check && !results.hasFailed(check) && tries < Math.min(triesFor(seen, steps), share);
      tries++
    )
      await play(saved);
    if (!check || results.hasFailed(check)) continue;
    const note = `The saved failure came in 0 of ${tries} ${tries === 1 ? "try" : "tries"}.`;
    results.notePass(check, note);
    const miss = Math.max(1, Math.round(100 * (1 - seen.times / seen.of) ** tries));
    const odds =
      seen.times < seen.of
        ? `, so if it is still there, a replay like this misses it about ${miss}% of the time`
        : "";
    const limit = tries < triesFor(seen, steps) ? " A higher --max-steps allows more tries." : "";
    warnings.add(
      `${check.id}: ${note} It was first seen in ${seen.times} of ${seen.of}${odds}.${limit}`,
    );
  }
}
