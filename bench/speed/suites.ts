// Whole suites, beside what upstream's tools take on the same target.
import { deepStrictEqual } from "node:assert";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { times } from "../../src/protocol/lists.js";
import { shellWord } from "../../src/system/shell-word.js";
import { exampleAgent } from "../../test/support/agents.js";
import { cli as ownCli, inRoot } from "../../test/support/paths.js";
import { installReference, referenceRuntime, sdkAgent } from "../../test/support/reference.js";
import { cwd, type Figure, type Row, timed } from "./timing.js";

const SCENARIOS = 40;

const bin = installReference("0.10.0");
const ecp = join(bin, "ecp");
export const { target: echoAgent } = sdkAgent(bin, "stdio");
const slowAgent = [join(bin, "python"), inRoot("bench/subjects/slow_agent.py")]
  .map(shellWord)
  .join(" ");

function writeManifest(name: string, target: string, count: number): string {
  const scenarios = times(count, (n) => ({ name: `s${n}`, steps: [{ input: `hello ${n}` }] }));
  writeFileSync(
    join(cwd, name),
    JSON.stringify({ manifest_version: "v1", name, target, scenarios }),
  );
  return name;
}

const lastReport = () => JSON.parse(readFileSync(join(cwd, "out/report.json"), "utf8"));

function suite(expectedCode: number, ...words: string[]) {
  return async (cli: string): Promise<Figure> => {
    const { value } = await timed(expectedCode, process.execPath, cli, ...words, "--out", "out");
    const { launches, steps } = lastReport().cost;
    return { value, note: `${launches} launches, ${steps} steps` };
  };
}

const upstreamChecks = (target: string) => () => timed(0, ecp, "conformance", "-t", target);

/** Upstream cannot start a server, so the time that this one takes to start is counted in. */
async function upstreamChecksOverHttp(): Promise<Figure> {
  const startedAt = performance.now();
  const server = spawn(`exec ${slowAgent} --http`, { shell: true });
  const [url] = await once(createInterface(server.stdout), "line");
  await upstreamChecks(url)().finally(() => server.kill());
  return { value: (performance.now() - startedAt) / 1000 };
}

let firstVerdict: string[] | undefined;

async function suiteWithSameVerdict(cli: string, ...words: string[]): Promise<Figure> {
  const figure = await suite(1, "-t", echoAgent, ...words)(cli);
  const verdict = lastReport().checks.map(({ id, status }) => `${id} ${status}`);
  firstVerdict ??= verdict;
  deepStrictEqual(verdict, firstVerdict);
  return figure;
}

const JOBS = [1, 3, 8, 16];
const jobRows = (kind: string, target: string): Row[] =>
  JOBS.map((jobs) => ({
    name: `jobs-${kind}-${jobs}`,
    rounds: 1,
    work: suite(0, "-t", target, "--jobs", String(jobs)),
    yardstick: upstreamChecks(target),
  }));

export const suiteRows: Row[] = [
  {
    name: "agent-sdk",
    rounds: 9,
    work: suite(1, "-t", echoAgent),
    yardstick: upstreamChecks(echoAgent),
  },
  {
    name: "agent-example",
    rounds: 9,
    work: suite(0, "-t", exampleAgent),
    yardstick: upstreamChecks(exampleAgent),
  },
  {
    name: "slow-stdio",
    rounds: 1,
    work: suite(0, "-t", slowAgent),
    yardstick: upstreamChecks(slowAgent),
  },
  {
    name: "slow-http",
    rounds: 1,
    work: suite(0, "--start", `${slowAgent} --http`),
    yardstick: upstreamChecksOverHttp,
  },
  {
    name: "slow-sdk-stdio",
    rounds: 1,
    work: suite(1, "-t", `${slowAgent} --sdk`),
    yardstick: upstreamChecks(slowAgent),
  },
  {
    name: "slow-sdk-http",
    rounds: 1,
    work: suite(1, "--start", `${slowAgent} --sdk {port}`, "-t", "http://127.0.0.1:{port}/ecp"),
    yardstick: upstreamChecksOverHttp,
  },
  {
    name: "slow-manifest",
    rounds: 1,
    work: suite(0, "--manifest", writeManifest("many.yaml", slowAgent, SCENARIOS)),
    yardstick: upstreamChecks(slowAgent),
  },
  ...jobRows("waiting", slowAgent),
  ...jobRows("busy", `${slowAgent} --busy`),
  {
    name: "runtime",
    rounds: 3,
    work: suite(1, "--role", "runtime", "-t", referenceRuntime(bin).target),
    yardstick: () => timed(0, ecp, "run", "--manifest", writeManifest("one.yaml", echoAgent, 1)),
  },
  {
    name: "verbose",
    rounds: 5,
    work: (cli) => suiteWithSameVerdict(cli, "--verbose"),
    yardstick: () => suiteWithSameVerdict(ownCli),
  },
];
