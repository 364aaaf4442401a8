import { counted } from "../report/text.js";
import { Incomplete } from "../system/errors.js";
import { blocked, type CheckInfo, skip } from "./check.js";
import type { Context, RoleRunner } from "./context.js";
import { type SavedCase, subjectOf } from "./saved-case.js";

/** The chance that a fault which is still there may slip through. */
const MISS = 0.05;
/** The most launches that one case gets for that. */
const MOST_TRIES = 100;
/** For a case with steps that was played only once, so that nobody knows how often it fails. */
const TRIES_AT_UNKNOWN_RATE = 3;

type Seen = NonNullable<SavedCase["seen"]>;

interface Replay {
  runner: RoleRunner<unknown>;
  /** The checks that are selected. */
  checks: CheckInfo[];
  context: Context;
}

interface PlayedCase {
  saved: SavedCase;
  /** What one try of it costs. */
  steps: number;
}

/** Every case gets one try. Then those that first came by chance share the steps that are left. */
export async function replayAll(cases: SavedCase[], replay: Replay): Promise<void> {
  const played = await playEachOnce(cases, replay);
  for (const [index, playedCase] of played.entries()) {
    const ownSteps = replay.context.budget.left / (played.length - index);
    await playUntilItFails(playedCase, ownSteps, replay);
  }
}

async function playEachOnce(cases: SavedCase[], replay: Replay): Promise<PlayedCase[]> {
  const { results, warnings, cost } = replay.context;
  const refusals: string[] = [];
  const played: PlayedCase[] = [];
  for (const saved of cases) {
    const stepsBefore = cost.steps;
    const whyNot = await replay.runner.replay(saved.case, saved.transport, saved.check);
    const check = replay.checks.find(({ id }) => id === saved.check);
    const untested = whyNot
      ? skip(whyNot)
      : blocked("Its case no longer puts the rule to the test.");
    if (check) results.explainIfUnexercised(check, untested);
    if (whyNot === undefined) played.push({ saved, steps: cost.steps - stepsBefore });
    else refusals.push(`The case for ${subjectOf(saved)} was not played: ${whyNot}`);
  }
  if (played.length === 0) throw new Incomplete(refusals.join("\n"));
  for (const refusal of refusals) warnings.add(refusal);
  return played;
}

async function playUntilItFails(
  { saved, steps }: PlayedCase,
  ownSteps: number,
  { runner, checks, context }: Replay,
): Promise<void> {
  const { results, warnings } = context;
  const check = checks.find(({ id }) => id === saved.check);
  if (!check) return;
  const { seen = { times: 1, of: 1 } } = saved;
  const wanted = triesFor(seen, steps);
  const affordable = steps > 0 ? 1 + Math.floor(ownSteps / steps) : Infinity;
  let tries = 1;
  while (!results.hasFailed(check) && tries < Math.min(wanted, affordable)) {
    await runner.replay(saved.case, saved.transport, saved.check);
    tries++;
  }
  if (results.hasFailed(check)) return;
  const note = `The saved failure did not come again in ${counted(tries, "try", "tries")}.`;
  results.notePass(check, note);
  const limit = tries < wanted ? " A higher --max-steps allows more tries." : "";
  warnings.add(`${check.id}: ${note} ${oddsOfMissing(seen, tries)}${limit}`);
}

/** Enough tries to see a fault again that comes as often as this one did. */
function triesFor({ times, of }: Seen, steps: number): number {
  if (of === 1 && steps > 0) return TRIES_AT_UNKNOWN_RATE;
  const tries = Math.ceil(Math.log(MISS) / Math.log(1 - times / of));
  return Math.min(MOST_TRIES, Math.max(1, tries));
}

function oddsOfMissing({ times, of }: Seen, tries: number): string {
  const rate = `It was first seen in ${times} of ${of}`;
  if (times === of) return `${rate}.`;
  const percent = Math.max(1, Math.round(100 * (1 - times / of) ** tries));
  return `${rate}, so if it is still there, a replay like this misses it about ${percent}% of the time.`;
}
