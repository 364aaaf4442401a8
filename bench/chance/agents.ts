import pLimit from "p-limit";
import { TRANSPORTS } from "../../src/protocol/ecp.js";
import { SLIPS } from "../../test/agent/planted/slips.js";
import { runByChance } from "../../test/support/chance.js";
import { withStatus } from "../../test/support/reports.js";
import { wanted } from "../measure.js";
import { MIXED_ROWS } from "./mixed.js";

const ERROR_RUNS = 100;
/** For the rows in which no step goes unanswered. Many runs at once can outlast a short one. */
const USUAL_TIMEOUT_S = 30;
const LEAST_SHARE_RIGHT = 0.97;

interface Row {
  name: string;
  transport: string;
  runs: { faults: string; options?: object }[];
  isRight(report): boolean;
  /** The agent must never fail a check. */
  isSound?: boolean;
}

const isHardened = ({ grade }) => grade === "hardened";
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

function outcomeOf({ exit_code, grade, checks, incomplete }) {
  const others = checks
    .filter(({ status }) => status !== "pass" && status !== "skip")
    .sort((a, b) => Number(b.status === "fail") - Number(a.status === "fail"))
    .map(({ id, status, message }) => `${status} ${id} (${message.slice(0, 160)})`);
  return [`exit ${exit_code}`, grade ?? incomplete?.slice(0, 120), ...others.slice(0, 3)].join(
    ", ",
  );
}

/** `stride` tries only every so many steps, and as many fewer runs. Says whether the goals are met. */
export async function benchAgents({ stride, jobs, runs }) {
  const limit = pLimit(jobs);
  const everyStride = (numbers, from) => numbers.filter((number) => (number + from) % stride === 0);
  const totals = { runs: 0, right: 0, soundButFailed: 0 };

  async function playRow({ name, transport, runs: all, isRight, isSound = false }: Row) {
    const reports = await limit.map(all, async ({ faults, options }) => {
      return (await runByChance(faults, transport, options)).report;
    });
    const wrong = reports.flatMap((report, index) =>
      isRight(report) ? [] : `  ${all[index].faults}: ${outcomeOf(report)}`,
    );
    const incomplete = reports.filter(({ exit_code }) => exit_code === 3).length;
    const heading = `${name}: ${all.length - wrong.length} of ${all.length} right, ${incomplete} incomplete`;
    console.log([heading, ...wrong].join("\n"));
    totals.runs += all.length;
    totals.right += all.length - wrong.length;
    const failed = reports.filter((report) => withStatus(report, "fail").length > 0);
    if (isSound) totals.soundButFailed += failed.length;
  }

  const rows = [];
  for (const transport of TRANSPORTS) {
    let steps;
    for (const [index, [slip, { breaks, only = transport }]] of Object.entries(SLIPS).entries()) {
      const name = `agent ${transport} ${slip} once`;
      if (only !== transport || !wanted(name)) continue;
      steps ??= (await runByChance("unanswered@step:0", transport)).steps;
      const failsAlone = ({ exit_code, checks }) =>
        exit_code === 1 &&
        checks.every(({ id, status }) => (status === "fail") === (id === breaks));
      const each = everyStride(upTo(steps), index).map((step) => ({
        faults: `${slip}@step:${step}`,
      }));
      rows.push({ name, transport, runs: each, isRight: breaks ? failsAlone : isHardened });
    }
    const seeds = everyStride(upTo(ERROR_RUNS), 0);
    rows.push({
      name: `agent ${transport} errors on one step in ten`,
      transport,
      runs: seeds.map((seed) => ({ faults: `provider-error@rate:0.1:${seed}` })),
      isRight: isHardened,
    });
  }
  for (const { name, transports, faults, options, isRight, isSound } of MIXED_ROWS) {
    const each = upTo(runs).map((seed) => ({
      faults: faults(seed),
      options: { timeout: USUAL_TIMEOUT_S, ...options?.(seed) },
    }));
    for (const transport of transports) {
      rows.push({ name: `mixed ${transport} ${name}`, transport, runs: each, isRight, isSound });
    }
  }

  await Promise.all(rows.filter(({ name }) => wanted(name)).map(playRow));
  console.log(
    `agents: ${totals.right} of ${totals.runs} runs right; ${totals.soundButFailed} sound agents failed`,
  );
  return totals.right >= LEAST_SHARE_RIGHT * totals.runs && totals.soundButFailed === 0;
}
