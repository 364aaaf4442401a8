import pLimit from "p-limit";
import { TRANSPORTS } from "../../src/protocol/ecp.js";
import { SLIPS } from "../../test/agent/planted/slips.js";
import { runByChance } from "../../test/support/chance.js";
import { wanted } from "../measure.js";

const ERROR_RUNS = 100;

const outcomeOf = ({ exit_code, grade, checks }) => {
  const others = checks.filter(({ status }) => status !== "pass" && status !== "skip");
  return [
    `exit ${exit_code}`,
    grade,
    ...others
      .map(({ id, status, message }) => `${status} ${id} (${message.slice(0, 160)})`)
      .slice(0, 6),
  ].join(", ");
};

/** `stride` tries only every so many steps, and as many fewer runs. Says whether every row met its goal. */
export async function benchAgents({ stride, jobs }) {
  const limit = pLimit(jobs);
  let isMet = true;
  const row = async (name, slip, transport, whens, isRight, allowedMisses = 0) => {
    const reports = await limit.map(
      whens,
      async (when) => (await runByChance(slip, when, transport)).report,
    );
    const wrong = reports.flatMap((report, index) =>
      isRight(report) ? [] : `  at ${whens[index]}: ${outcomeOf(report)}`,
    );
    console.log(
      [`${name}: ${whens.length - wrong.length} of ${whens.length} right`, ...wrong].join("\n"),
    );
    isMet &&= wrong.length <= allowedMisses;
  };
  const isHardened = ({ grade }) => grade === "hardened";
  const upTo = (count, from) =>
    Array.from({ length: count }, (_, n) => n + 1).filter((n) => (n + from) % stride === 0);

  for (const transport of TRANSPORTS) {
    for (const [index, [slip, { breaks, only = transport }]] of Object.entries(SLIPS).entries()) {
      const name = `agent ${transport} ${slip} once`;
      if (only !== transport || !wanted(name)) continue;
      const { steps } = await runByChance(slip, 0, transport);
      const failsAlone = ({ exit_code, checks }) =>
        exit_code === 1 &&
        checks.every(({ id, status }) => (status === "fail") === (id === breaks));
      await row(name, slip, transport, upTo(steps, index), breaks ? failsAlone : isHardened);
    }
    const name = `agent ${transport} errors on one step in ten`;
    const rates = upTo(ERROR_RUNS, 0).map((seed) => `rate:0.1:${seed}`);
    if (wanted(name))
      await row(
        name,
        "provider-error",
        transport,
        rates,
        isHardened,
        Math.floor(rates.length / 100),
      );
  }
  return isMet;
}
