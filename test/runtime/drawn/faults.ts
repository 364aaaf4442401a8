// Faults of design, planted in the runtime whose other choices are drawn.
const fault = (name, changes, ...caughtBy) => ({ name, changes, caughtBy });

export const DESIGN_FAULTS = [
  fault(
    "neither bounds nor heeds a reset",
    { fault: "careless-reset", pool: "reset-on-taking", overHttp: "reset" },
    "reset/bounded",
    "reset/heeded",
  ),
  fault("plays several scenarios at once to one URL", { fault: "overlaps" }, "run/no-overlap"),
  fault("keeps its HTTP library's limit", { fault: "hidden-limit" }, "timeout/no-hidden-limit"),
  fault(
    "tries initialize again in silence",
    { retries: 1, tellsOfRetry: false },
    "handshake/retry-reported",
  ),
];

/** For any design that has a pool. */
export const POOL_FAULTS = [
  fault("puts a failed agent back", { fault: "pools-failed-agent" }, "degrade/fresh-agent"),
  fault("uses an agent again with no reset", { fault: "skips-reset" }, "run/fresh-agent"),
];
