// The audit record: how long things took.
import { type JsonObject, membersOf, preview } from "../../src/protocol/json.js";
import { sum, times } from "../../src/protocol/lists.js";
import { faulty, stdio } from "../../src/runtime/case/builders.js";
import { MIXED_RUN, TIMED_RUN } from "../../src/runtime/case/runs.js";
import type { Launch } from "../../src/runtime/record/launch.js";
import { entriesIn, scenarioIn } from "../../src/runtime/record/outcomes.js";
import {
  type Run,
  type RuntimeRecord,
  type Step,
  wasSent,
} from "../../src/runtime/record/record.js";
import type { Range } from "../../src/runtime/record/tally.js";
import { auditCheck } from "./audit-check.js";
import type { DraftVerdict } from "./define.js";
import { demand, WHOLE_RUN } from "./judging.js";

/** For the error of floating point. */
const EPSILON_MS = 1e-6;
/** The journal and the runtime read different clocks, a moment apart. */
const CLOCKS_APART_MS = 20;

/** By every usual definition, the 95th percentile of these steps is a slow one. */
const TWO_SLOW_IN_TWENTY = stdio(times(20, (index) => (index % 10 === 5 ? { delay: 0.05 } : {})));

/** What a figure may have been before it was rounded to the digits that it has. */
function unrounded(figure: unknown): Range {
  const value = Number(figure);
  const decimals = /\.(\d+)/.exec(String(value))?.[1]?.length ?? 0;
  const unit = 10 ** -decimals + EPSILON_MS;
  return [value - unit, value + unit];
}

function mayBe(figure: unknown, [least, most]: Range): boolean {
  const [low, high] = unrounded(figure);
  return figure === undefined || (high >= least && low <= most);
}

function sumsUp({ total_ms, mean_ms, max_ms, p95_ms }: JsonObject, durations: unknown[]): boolean {
  const count = durations.length;
  if (count === 0) return [total_ms, mean_ms, max_ms, p95_ms].every((figure) => !figure);
  const ranges = durations.map(unrounded);
  const lows = ranges.map(([low]) => low).sort((a, b) => a - b);
  const highs = ranges.map(([, high]) => high).sort((a, b) => a - b);
  const ranked = (from: number, to: number): Range => [
    lows[from - 1] ?? lows[0] ?? 0,
    highs[to - 1] ?? highs.at(-1) ?? 0,
  ];
  return (
    mayBe(total_ms, [sum(lows), sum(highs)]) &&
    mayBe(mean_ms, [sum(lows) / count, sum(highs) / count]) &&
    mayBe(max_ms, ranked(count, count)) &&
    // Every usual definition of a percentile gives a value between these ranks.
    mayBe(p95_ms, ranked(Math.floor(0.95 * count), Math.ceil(0.95 * (count + 1))))
  );
}

/**
 * A step lasts at least from its request to its reply or timeout. It lasts at most from the first
 * step of its scenario to the end of the run.
 */
function hasTrueDuration(
  step: Step,
  { duration_ms }: JsonObject,
  { launch, all }: RuntimeRecord,
): DraftVerdict[] {
  const [request] = step.received;
  if (!request || step.inAftermath) return [];
  const waitedMs =
    step.reason === "timeout" && launch.plan.budget === undefined ? launch.timeoutMs / 2 : 0;
  const least = step.graded && request.replied ? request.replied.at - request.at : waitedMs;
  // A first step may be charged with starting its agent.
  const before = step.index === 0 ? undefined : all[step.at]?.steps[0]?.received.at(-1);
  const most = launch.endedAt - (before?.at ?? launch.startedAt);
  const isTrue = mayBe(Number(duration_ms), [
    0.9 * least - CLOCKS_APART_MS,
    most + CLOCKS_APART_MS,
  ]);
  const expected = `step ${step.key} took ${least} to ${most} ms`;
  return [demand(isTrue, step, { expected, actual: `duration_ms is ${preview(duration_ms)}` })];
}

function skipsTakeNoTime(audit: JsonObject, run: Run): DraftVerdict {
  const skipped = entriesIn(audit, run)
    .filter(([step]) => step.situation === "after-failure" && !wasSent(step))
    .map(([, entry]) => Number(entry.duration_ms));
  // A runtime may time skipped steps too, and a busy machine may slow any one of them.
  const quickest = skipped.length < 2 ? 0 : Math.min(...skipped);
  return demand(quickest < 1, WHOLE_RUN, {
    expected: "a skipped step has the duration 0",
    actual: `none has less than ${quickest} ms`,
  });
}

/** The scenario at this place, and the run, last at least as long as that scenario's steps. */
function outlastSteps(at: number, audit: JsonObject, run: Run, launch: Launch): DraftVerdict[] {
  const own = entriesIn(audit, run)
    .filter(([step]) => step.at === at)
    .map(([, entry]) => unrounded(entry.duration_ms)[0]);
  const due: Range = [sum(own), launch.endedAt - launch.startedAt + CLOCKS_APART_MS];
  const expected = `lasts at least the ${due[0].toFixed(1)} ms of the steps of scenario ${at + 1}, and no longer than the launch`;
  const durations = {
    "the scenario": scenarioIn(audit, at)?.duration_ms,
    "the run": audit.duration_ms,
  };
  return Object.entries(durations).map(([name, ms]) =>
    demand(
      mayBe(ms, due),
      { at },
      { expected: `${name} ${expected}`, actual: `it has ${preview(ms)}`, detail: name },
    ),
  );
}

export const auditTimeChecks = [
  auditCheck({
    id: "audit/latency",
    text: "Each step's duration_ms is how long it took, and latency sums up the steps that executed.",
    fix: "Time each call in milliseconds, and leave skipped steps out of the mean. With no step, each figure is 0.",
    judge: (audit, run, record) => {
      const entries = entriesIn(audit, run);
      const addsUpOver = (executed: typeof entries) =>
        sumsUp(
          membersOf(audit.latency),
          executed.map(([, entry]) => entry.duration_ms),
        );
      // Which steps executed can be read in three ways.
      const addsUp =
        addsUpOver(entries.filter(([step]) => step.reason === "ok")) ||
        addsUpOver(entries.filter(([step]) => wasSent(step))) ||
        addsUpOver(entries.filter(([, entry]) => entry.status !== "skipped"));
      const durations = entries.map(([, entry]) => entry.duration_ms);
      const expected = `latency agrees with the steps' durations, ${preview(durations)}`;
      return [
        demand(addsUp, WHOLE_RUN, { expected, actual: `it is ${preview(audit.latency)}` }),
        ...entries.flatMap(([step, entry]) => hasTrueDuration(step, entry, record)),
      ];
    },
    cases: [TIMED_RUN, stdio([faulty("crash")]), TWO_SLOW_IN_TWENTY],
  }),
  auditCheck({
    id: "audit/durations",
    text: "A skipped step has the duration 0. A scenario lasts at least as long as its steps, and so does the run.",
    fix: "Give a step that was never sent the duration 0, and time each scenario from before its first step.",
    judge: (audit, run, { launch }) => [
      skipsTakeNoTime(audit, run),
      ...run.scenarios.flatMap(({ at }) => outlastSteps(at, audit, run, launch)),
    ],
    cases: [MIXED_RUN, TIMED_RUN],
  }),
];
