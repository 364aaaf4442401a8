// Runtimes for tests of the runner itself, which choose their own checks.
import { writeFileSync } from "node:fs";
import { after, fault, onStep, recording, refuse } from "./wrap.js";

let hasGivenUp = false;
let wasPaused = false;

const runtime = (name, ...wrappers) => fault(name, "", ...wrappers);
const atBadEnvelope = (spoil) => ({
  async "client.awaitResult"(wait, ...args) {
    return wait(...args).catch((failure) => {
      if (failure.message.includes('lacks "jsonrpc"')) spoil();
      throw failure;
    });
  },
});

export const specialFaults = [
  runtime(
    "plays only healthy steps",
    onStep((send, input) => (input.includes("answer") ? send(input) : { status: "x" })),
  ),
  runtime(
    "aborts",
    atBadEnvelope(() => process.exit(1)),
  ),
  runtime(
    "hangs",
    atBadEnvelope(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120_000)),
  ),
  runtime(
    "gives up quietly",
    atBadEnvelope(() => (hasGivenUp = true)),
    {
      "run.runScenario": (play, ...args) => (hasGivenUp ? undefined : play(...args)),
      async "run.runManifest"(play, ...args) {
        const run = await play(...args);
        return { ...run, scenarios: run.scenarios.filter(Boolean) };
      },
    },
  ),
  runtime(
    "cuts a failing report short",
    after("main.save", (_, file, { failed }) => failed && writeFileSync(file, "{")),
  ),
  runtime("spends any budget at once", {
    "run.checkBudget": (_, { limits }) => refuse(limits.maxDurationSeconds),
  }),
  runtime("gives no exit reasons", {
    "main.save": (save, file, report) => save(file, { ...report, audit: undefined, scenarios: [] }),
  }),
  runtime(
    "mistakes an error after a pause",
    after("results.readStepResult", (_, { status }) => (wasPaused = status === "paused")),
    recording(({ reason }) => wasPaused && reason === "agent_error", "protocol_error"),
  ),
  runtime("has no datasets, and crashes when it comes to one", {
    "dataset.readDataset": () => [{ input: "a dataset" }],
    "run.runScenario": (play, ...args) =>
      JSON.stringify(args).includes('"a dataset"') ? process.exit(1) : play(...args),
  }),
  runtime(
    "fails every check",
    after("graders.check", (check) => Object.assign(check, { passed: false, score: 0 })),
  ),
  runtime("takes over a second to reach its agent", {
    async "run.initialize"(initialize, ...args) {
      await new Promise((resolve) => setTimeout(resolve, 1200));
      return initialize(...args);
    },
  }),
  runtime("has two faults", {
    "results.readStepResult": (read, result) =>
      result?.status instanceof Object ? process.exit(1) : read(result),
    "graders.matches": (matches, condition, text, expected) =>
      matches(condition, text, expected) && !(condition === "equals" && text.includes("A100")),
  }),
];
