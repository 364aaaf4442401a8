// How many mechanical mutants of the reference runtime the suite catches.
// npm run bench:mutants -- [--seed N] [--count N] [--resume] [--match PATTERN]
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { run } from "../src/index.js";
import { mutantsOf, toolFolder } from "./mutants/cosmic-ray.js";
import { releaseFolder, startSubject } from "./mutants/subject.js";
import { UNSEEN } from "./mutants/survivors.js";

/** The release takes its ids from the clock, so it fails these by chance. */
const BY_CHANCE = ["request/unique-ids", "noise/stale-reply"];

const { values: flags } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    count: { type: "string", default: "60" },
    // Goes on from the results of the last run with this seed.
    resume: { type: "boolean" },
    // Plays only those mutants of the sample whose names match, and plays them anew.
    match: { type: "string" },
  },
});

const subject = startSubject();
const suite = (options) =>
  run({
    role: "runtime",
    target: subject.target,
    require: "hardened",
    llmJudge: true,
    runtimeTimeout: 1,
    timeout: 15,
    ...options,
  });

async function failuresOfRelease() {
  await subject.become(undefined);
  const { checks, incomplete } = await suite({});
  if (incomplete) throw new Error(`The release cannot be judged: ${incomplete}`);
  return checks.filter(({ status }) => status !== "pass" && status !== "skip").map(({ id }) => id);
}

/** `caughtBy` is the first check to fail, or else what kept the run from passing. */
async function play(mutant, skip) {
  if (!(await subject.become(mutant))) return { isBroken: true };
  const stopping = new AbortController();
  const onEvent = (event) => event.type === "failure" && stopping.abort(event.id);
  const report = await suite({ skip, onEvent, signal: stopping.signal });
  const seconds = report.duration_ms / 1000;
  if (report.exit_code === 0) return { seconds };
  return { seconds, caughtBy: stopping.signal.reason ?? `no verdict: ${report.incomplete?.split("\n")[0]}` };
}

function describe({ name, diff }, { caughtBy, seconds }) {
  if (caughtBy) return `caught   ${name}: ${caughtBy} (${seconds.toFixed(1)} s)`;
  return `${UNSEEN[name] ? `unseen   ${name}: ${UNSEEN[name]}` : `MISSED   ${name}`}\n${diff.replace(/^/gm, "    ")}`;
}

const file = join(toolFolder, `seed-${flags.seed}.json`);
const saved = flags.resume && existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { results: {} };
const counts = { caught: 0, unseen: 0, missed: 0 };
try {
  saved.known ??= await failuresOfRelease();
  console.log(`The release itself does not pass: ${saved.known.join(", ")}\n`);
  let left = Number(flags.count);
  for await (const mutant of mutantsOf(releaseFolder, flags.seed)) {
    if (flags.match ? new RegExp(flags.match).test(mutant.name) : !saved.results[mutant.name]) {
      saved.results[mutant.name] = await play(mutant, [...saved.known, ...BY_CHANCE]);
      writeFileSync(file, JSON.stringify(saved));
    }
    const result = saved.results[mutant.name];
    // One that cannot even be imported says nothing about the suite.
    if (result?.isBroken) continue;
    if (result) {
      console.log(describe(mutant, result));
      const survivorKind = UNSEEN[mutant.name] ? "unseen" : "missed";
      counts[result.caughtBy ? "caught" : survivorKind]++;
    }
    if (--left === 0) break;
  }
} finally {
  await subject.stop();
}
const { caught, unseen, missed } = counts;
const share = ((100 * caught) / (caught + missed)).toFixed(1);
console.log(
  `\nseed ${flags.seed}: ${caught} caught, ${missed} missed, ${unseen} not to be seen from outside: ${share}%`,
);
