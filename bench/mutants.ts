// How many mutants of the reference runtime turn a maintainer's CI red.
// npm run bench:mutants -- [--seed N] [--count N] [--part written,breaking,harmless] [--match PATTERN] [--quick] [--resume]
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { mutantsOf, toolFolder } from "./mutants/cosmic-ray.js";
import { gateOf } from "./mutants/gate.js";
import { releaseFolder, startSubject } from "./mutants/subject.js";
import { KINDS, labelOf } from "./mutants/survivors.js";
import { writtenMutantsOf } from "./mutants/written.js";

/** Take the places of mutants that cannot be imported. */
const SPARES = 10;

const { values: flags } = parseArgs({
  options: {
    seed: { type: "string", default: "3" },
    count: { type: "string", default: "60" },
    // `harmless` are those of the sample that are labelled as breaking no rule. Each costs a whole run of the suite.
    part: { type: "string", default: "written,breaking,harmless" },
    // Plays only the mutants whose names match, and plays them anew.
    match: { type: "string" },
    // Tries the checks nearest to the changed file first, and runs the whole suite only if they keep the gate green.
    quick: { type: "boolean" },
    // Keeps the baseline and the results of the last run with this seed.
    resume: { type: "boolean" },
  },
});

const drawn = mutantsOf(releaseFolder, flags.seed, Number(flags.count) + SPARES);
const [file, baseline] = ["json", "yaml"].map((ending) =>
  join(toolFolder, `seed-${flags.seed}.${ending}`),
);
const subject = startSubject();
const gate = gateOf(subject.target, baseline);

/** One that cannot even be imported says nothing about the suite. */
async function importable() {
  const sample = [];
  for (const mutant of drawn) {
    if (sample.length < Number(flags.count) && (await subject.become(mutant))) sample.push(mutant);
  }
  return sample;
}

async function timed(work) {
  const start = performance.now();
  return { outcome: await work(), seconds: ((performance.now() - start) / 1000).toFixed(1) };
}

async function start() {
  if (flags.resume && existsSync(file)) return JSON.parse(readFileSync(file, "utf8"));
  const { outcome: unsteady, seconds } = await timed(gate.writeBaseline);
  const control =
    unsteady.length === 0 ? "exit 0" : `it disagreed on ${unsteady.join(", ")}, now marked flaky`;
  console.log(`Wrote ${baseline}. The release against it: ${control} (${seconds} s)`);
  writeFileSync(file, "{}");
  return {};
}

function describe({ name, diff }, { outcome: whyRed, seconds }) {
  const { kind, why } = labelOf(name);
  if (whyRed) {
    return `caught   ${name}: ${whyRed}${why ? `, though it is labelled ${kind}` : ""} (${seconds} s)`;
  }
  return `${kind.padEnd(8)} ${name}${why ? `: ${why}` : ""} (${seconds} s)\n${diff.replace(/^/gm, "    ")}`;
}

/** `results` holds the outcomes so far, and is saved after each new one. */
async function playPart(part, mutants, results) {
  const counts = { caught: 0, missed: 0, unseen: 0, wording: 0, legal: 0 };
  for (const mutant of mutants) {
    if (flags.match ? new RegExp(flags.match).test(mutant.name) : !results[mutant.name]) {
      if (!(await subject.become(mutant))) throw new Error(`${mutant.name} cannot be imported`);
      results[mutant.name] = await timed(() => gate.whyRed(mutant.file));
      writeFileSync(file, JSON.stringify(results));
    }
    const result = results[mutant.name];
    if (!result) continue;
    console.log(describe(mutant, result));
    counts[result.outcome ? "caught" : labelOf(mutant.name).kind]++;
  }
  console.log(
    `\nOf the ${mutants.length} ${part} mutants: ${counts.caught} caught, ${counts.missed} missed`,
  );
  for (const [kind, meaning] of Object.entries(KINDS)) {
    if (counts[kind]) console.log(`${counts[kind]} ${kind}: ${meaning}`);
  }
}

try {
  await subject.become(undefined);
  const results = await start();
  if (flags.quick) {
    const { outcome: files, seconds } = await timed(gate.tryNearestFirst);
    console.log(`The nearest checks come first for ${files.join(", ")} (${seconds} s)`);
  }
  const sample = await importable();
  const parts = {
    written: writtenMutantsOf(releaseFolder),
    breaking: sample.filter(({ name }) => !labelOf(name).why),
    harmless: sample.filter(({ name }) => labelOf(name).why),
  };
  for (const part of flags.part.split(",")) {
    if (!Object.hasOwn(parts, part)) {
      throw new Error(`--part: ${part} is none of ${Object.keys(parts).join(", ")}`);
    }
    await playPart(part, parts[part], results);
  }
} finally {
  await subject.stop();
}
