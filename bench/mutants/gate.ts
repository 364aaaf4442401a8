// The gate of a maintainer's CI: the whole suite against a baseline of the release, judged by its exit code.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { parse, stringify } from "yaml";
import { run } from "../../src/index.js";
import { failuresOf } from "../../src/report/failures.js";
import type { Failure } from "../../src/report/schema.js";

/** The release takes its ids from the clock, so it fails these by chance. */
const BY_CHANCE = ["request/unique-ids", "noise/stale-reply"];
/** A busy machine can bring these about. */
const CAUSES_OF_TIME = ["not-in-time", "lost-reply"];

/** The checks that are likeliest to notice a change in each file. */
const NEAREST = {
  "graders.py": [
    "grader/*",
    "judge/sees-field",
    "judge/verdict",
    "judge/failure-fails",
    "report/scores",
  ],
  "audit.py": ["audit/*"],
  "manifest.py": ["manifest/*", "dataset/*"],
  "protocol.py": ["negotiation/*", "capabilities/*"],
};

const newFailuresIn = ({ checks }) =>
  checks.filter(({ status, known }) => status === "fail" && !known);
const idsAgainst = (report) =>
  [...newFailuresIn(report), ...(report.stale_baseline ?? [])].map(({ id }) => id);

export function gateOf(target, baseline) {
  const suite = (options) =>
    run({
      role: "runtime",
      target,
      baseline,
      require: "hardened",
      llmJudge: true,
      runtimeTimeout: 1,
      timeout: 15,
      ...options,
    });

  function markFlaky(ids) {
    const content = parse(readFileSync(baseline, "utf8"));
    const steady = content.known.filter(({ check }) => !ids.includes(check));
    const known = [...steady, ...ids.map((check) => ({ check, flaky: true }))];
    writeFileSync(baseline, stringify({ ...content, known }));
  }

  async function runOnRelease(options) {
    const report = await suite(options);
    if (report.incomplete) throw new Error(`The release cannot be judged: ${report.incomplete}`);
    return report;
  }

  /** For each file, the checks that are tried before the whole suite. */
  const triedFirst = new Map();

  return {
    /** Takes only those sets of checks on which the release, which must be the target now, keeps the gate green. */
    async tryNearestFirst() {
      for (const [file, only] of Object.entries(NEAREST)) {
        if ((await suite({ only })).exit_code === 0) triedFirst.set(file, only);
      }
      return [...triedFirst.keys()];
    },

    /** A second run is the control. Returns the checks on which it disagrees with the first, which are marked flaky. */
    async writeBaseline() {
      rmSync(baseline, { force: true });
      await runOnRelease({ updateBaseline: true });
      markFlaky(BY_CHANCE);
      const unsteady = idsAgainst(await runOnRelease({}));
      markFlaky([...new Set(unsteady)]);
      return unsteady;
    },

    /** Why the gate is red, or undefined if it is green. What may be chance must turn it red a second time. */
    async whyRed(file) {
      const nearest =
        triedFirst.has(file) && (await suite({ maxFailures: 1, only: triedFirst.get(file) }));
      if (nearest && nearest.exit_code === 1 && isFirm(nearest)) {
        return `${reasonOf(nearest)}, with --only`;
      }
      const first = await suite({ maxFailures: 1 });
      if (first.exit_code === 0) return undefined;
      if (isFirm(first)) return reasonOf(first);
      const only = idsAgainst(first);
      const alone = only.length > 0 ? await suite({ maxFailures: 1, only }) : undefined;
      const again = alone?.exit_code === 1 ? alone : await suite({ maxFailures: 1 });
      return again.exit_code === 0 ? undefined : `${reasonOf(again)}, twice`;
    },
  };
}

function isFirm(report) {
  const isSteady = ({ cause, seen }: Failure) =>
    !CAUSES_OF_TIME.includes(cause) && seen?.times === seen?.of;
  const hasLostFeature = report.stale_baseline?.some(({ feature }) => feature !== undefined);
  return hasLostFeature || newFailuresIn(report).some((check) => failuresOf(check).every(isSteady));
}

function reasonOf(report) {
  const [failed] = newFailuresIn(report);
  const [stale] = report.stale_baseline ?? [];
  const why = failed?.id ?? (stale ? `${stale.id}: ${stale.why}` : report.incomplete);
  return `exit ${report.exit_code}, ${why.split(/\n|\. /)[0]}`;
}
