// How often, and how soon, 20 s of fuzzing finds each subtle fault, and how small a case it leaves.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fuzz, run, type RunOptions } from "../src/index.js";
import { brokenMusts, checkIn } from "../test/support/reports.js";
import { wanted } from "./measure.js";
import { subtleAgents, subtleRuntimes } from "./subjects/index.js";

const SEEDS = Number(process.argv[3] ?? 10);
const out = mkdtempSync(join(tmpdir(), "ecp-bench-"));

/** Stops at the first finding, which has been shrunk by the time it is announced. */
async function search(subject, seed) {
  const found = new AbortController();
  const onEvent = ({ type, tier }) => type === "failure" && tier !== "hardened" && found.abort();
  const report = await fuzz({
    ...subject,
    stubbed: true,
    seed,
    time: 20,
    out,
    onEvent,
    signal: found.signal,
  });
  const [id] = brokenMusts(report);
  if (!id) return undefined;
  const { moves, scenarios } = JSON.parse(
    readFileSync(join(out, checkIn(report, id).case), "utf8"),
  ).case;
  return {
    seconds: report.duration_ms / 1000,
    size: (moves ?? scenarios.flatMap(({ steps }) => steps)).length,
  };
}

const subjects: (Pick<RunOptions, "role" | "target" | "start"> & { name; minimum })[] = [
  ...subtleAgents.map((subject) => ({ ...subject, role: "agent" as const })),
  ...subtleRuntimes.map((subject) => ({ ...subject, role: "runtime" as const })),
];
for (const { name, minimum, role, target, start } of subjects.filter(({ role, name }) =>
  wanted(`${role}/${name}`),
)) {
  const scripted = brokenMusts(await run({ role, target, start, runs: 0 }));
  const findings = [];
  for (let seed = 1; seed <= SEEDS && scripted.length === 0; seed++) {
    findings.push(await search({ role, target, start }, seed));
  }
  const found = findings.filter(Boolean).sort((a, b) => a.seconds - b.seconds);
  const result =
    scripted.length > 0
      ? `caught by the scripted ${scripted.join(", ")}`
      : `found for ${found.length} of ${SEEDS} seeds, median ${found[found.length >> 1]?.seconds.toFixed(1)} s, ` +
        `sizes ${found.map(({ size }) => size).join(" ")} (minimum ${minimum})`;
  console.log(`${role}/${name}: ${result}`);
}
rmSync(out, { recursive: true });
