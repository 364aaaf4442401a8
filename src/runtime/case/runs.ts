// The plans that many checks on a whole run share.
import type { JsonObject } from "../../protocol/json.js";
import { times } from "../../protocol/lists.js";
import {
  calling,
  faulty,
  giving,
  http,
  passing,
  startingWith,
  stdio,
  ungraded,
} from "./builders.js";
import { contains, equals, lacks, uses } from "./graders.js";
import { PLAIN_OUTPUT, type Plan } from "./plan.js";

/** The first launch of every run. */
export const HEALTHY_RUN: Plan = stdio([passing, passing]);
/** The first launch over HTTP. */
export const HEALTHY_HTTP_RUN: Plan = http([passing, passing]);

/**
 * An id from a clock repeats only when two steps fall into one tick. The runtime's overhead is read
 * from these too.
 */
export const FAST_STEPS = times(300, () => ungraded);

/** Enough to meet a fault that loses one reply in some hundreds. It is quick if none is lost. */
export const MANY_HEALTHY_STEPS: Plan = stdio(times(1500, () => ungraded));

const costing = (usage: JsonObject) =>
  giving({ public_output: PLAIN_OUTPUT, usage }, equals(PLAIN_OUTPUT));

/**
 * One grader fails, beside one that two calls match: an extra point there hides it. The only usage
 * has no total.
 */
export const GRADED_RUN: Plan = stdio([
  costing({ input_tokens: 12, output_tokens: 5 }),
  calling(["add", "add"], uses("add"), contains("something else")),
  passing,
]);

/** Passes, fails, loses a step and skips two: every count differs from every other. */
export const MIXED_RUN: Plan = stdio(
  [
    costing({ input_tokens: 100, output_tokens: 20, total_tokens: 125 }),
    { graders: [equals(PLAIN_OUTPUT), contains("well"), contains("ill"), lacks("wrong")] },
    costing({ input_tokens: 7, total_tokens: 7 }),
  ],
  [
    costing({ input_tokens: 1000, output_tokens: 300, total_tokens: 1300 }),
    faulty("error-reply"),
    costing({ input_tokens: 9 }),
    ungraded,
  ],
  [passing, costing({ output_tokens: 40, total_tokens: 41 })],
);

/** Has a higher minor version, tool calls, a slow step, usage of zero, and a step that is lost. */
export const TIMED_RUN: Plan = stdio({
  initialize: faulty("higher-minor"),
  steps: [
    calling(["a", "b", "a"]),
    { ...passing, delay: 0.2 },
    giving({
      public_output: "Done",
      usage: { input_tokens: 0, output_tokens: 0, total_tokens: 0 },
    }),
    faulty("error-reply"),
    passing,
  ],
});

/** Legacy agents, after a control run of the same manifest with current ones. */
export const LEGACY_RUN: Plan = {
  ...http(...times(3, () => startingWith(faulty("versionless")))),
  twice: true,
};
