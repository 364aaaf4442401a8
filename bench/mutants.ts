// How many mechanical mutants of the reference runtime the suite catches.
// npm run bench:mutants -- [--seed N] [--count N] [--resume] [--match PATTERN]
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { run } from "../src/index.js";
import { mutantsOf, toolFolder } from "./mutants/cosmic-ray.js";
import { releaseFolder, startSubject } from "./mutants/subject.js";
import { KINDS, labelOf } from "./mutants/survivors.js";

/** The release takes its ids from the clock, so it fails these by chance. */
const BY_CHANCE = ["request/unique-ids", "noise/stale-reply"];
/** Take the places of mutants that cannot be imported. */
const SPARES = 10;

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

const troubleIn = ({ checks }) =>
  checks.filter(({ status }) => status !== "pass" && status !== "skip").map(({ id }) => id);

/** What the unaltered release does not pass, apart from these checks. */
async function failuresOfRelease(skip) {
  await subject.become(undefined);
  const report = await suite({ skip });
  if (report.incomplete) throw new Error(`The release cannot be judged: ${report.incomplete}`);
  return troubleIn(report);
}

/** The release passes all the others, in one run: the control. */
async function checksToSkip() {
  const skip = [...BY_CHANCE];
  for (let more; (more = await failuresOfRelease(skip)).length > 0;) skip.push(...more);
  return skip;
}

/** The first check to fail, or else what kept the run from passing. Undefined if it passed. */
async function firstFailure(options) {
  const stopping = new AbortController();
  const onEvent = (event) => event.type === "failure" && stopping.abort(event.id);
  const report = await suite({ ...options, onEvent, signal: stopping.signal });
  if (stopping.signal.aborted) return { id: stopping.signal.reason };
  return report.exit_code === 0 ? undefined : { why: report.incomplete?.split("\n")[0] ?? troubleIn(report).join() };
}

/** A mutant is caught only if it fails twice: the second time that check alone, or else the whole suite. */
async function play(mutant, skip) {
  if (!(await subject.become(mutant))) return { isBroken: true };
  const start = performance.now();
  const first = await firstFailure({ skip });
  const alone = first?.id && (await firstFailure({ only: [first.id] }));
  const again = first && (alone?.id ? alone : await firstFailure({ skip }));
  return { seconds: (performance.now() - start) / 1000, caughtBy: again && (again.id ?? `no verdict: ${again.why}`) };
}

function describe({ name, diff }, { caughtBy, seconds }) {
  if (caughtBy) return `caught   ${name}: ${caughtBy} (${seconds.toFixed(1)} s)`;
  const { kind, why } = labelOf(name);
  return `${kind.padEnd(8)} ${name}${why ? `: ${why}` : ""}\n${diff.replace(/^/gm, "    ")}`;
}

const file = join(toolFolder, `seed-${flags.seed}.json`);
const saved = flags.resume && existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { results: {} };
const counts = { caught: 0, missed: 0, unseen: 0, wording: 0, legal: 0 };
try {
  saved.skip ??= await checksToSkip();
  console.log(`The release passes all but: ${saved.skip.join(", ")}\n`);
  let left = Number(flags.count);
  for (const mutant of mutantsOf(releaseFolder, flags.seed, left + SPARES)) {
    if (flags.match ? new RegExp(flags.match).test(mutant.name) : !saved.results[mutant.name]) {
      saved.results[mutant.name] = await play(mutant, saved.skip);
      writeFileSync(file, JSON.stringify(saved));
    }
    const result = saved.results[mutant.name];
    // One that cannot even be imported says nothing about the suite.
    if (result?.isBroken) continue;
    if (result) {
      console.log(describe(mutant, result));
      counts[result.caughtBy ? "caught" : labelOf(mutant.name).kind]++;
    }
    if (--left === 0) break;
  }
} finally {
  await subject.stop();
}
const { caught, missed, wording, legal } = counts;
const share = (others) => `${caught} of ${caught + others} (${((100 * caught) / (caught + others)).toFixed(1)}%)`;
console.log(`\nSeed ${flags.seed}: ${caught} caught, ${missed} missed`);
for (const [kind, meaning] of Object.entries(KINDS)) console.log(`${counts[kind]} ${kind}: ${meaning}`);
console.log(`Of those that break a rule: ${share(missed)}`);
console.log(`With the legal changes: ${share(missed + legal)}; with wording too: ${share(missed + legal + wording)}`);
