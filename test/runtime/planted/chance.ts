// Runtimes that go wrong now and then. Each launch draws from a sequence of its own, which
// CHANCE_SEED decides.
import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { after, fault } from "./wrap.js";

let draws = 0;

function oneIn(count) {
  const launch = /launch-\d+(\/again-\d+)?/.exec(process.argv.join(" "))?.[0];
  const hash = createHash("sha256").update(`${process.env.CHANCE_SEED} ${launch} ${draws++}`);
  return hash.digest().readUInt32LE() % count === 0;
}

export const chanceFaults = [
  fault("loses one reply in 100", "run/healthy-steps", {
    "client.resultOf": (read, ...args) =>
      oneIn(100) ? new Promise(() => undefined) : read(...args),
  }),
  fault(
    "records one failed check as passed, once",
    "grader/scores",
    // Only the first call makes the folder, and returns its path.
    after(
      "graders.check",
      (check) => (check.passed ||= !!mkdirSync(process.env.CHANCE_FLAG, { recursive: true })),
    ),
  ),
  fault("aborts at one reply, once", "degrade/no-abort", {
    "client.resultOf": (read, ...args) =>
      ++draws === 5 && process.argv.join().includes("launch-003") ? process.exit(1) : read(...args),
  }),
  fault(
    "turns one verdict in 25 round",
    "grader/scores",
    after(
      "graders.check",
      (check) =>
        oneIn(25) && Object.assign(check, { passed: !check.passed, score: +!check.passed }),
    ),
  ),
  fault(
    "records one failed check in 30 as passed",
    "grader/scores",
    after(
      "graders.check",
      (check) => !check.passed && oneIn(30) && Object.assign(check, { passed: true, score: 1 }),
    ),
  ),
];
