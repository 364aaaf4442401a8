// Where a scenario gets its agent from: a pool, a spare one, or a new one.
import { Failure } from "../../../examples/runtime/failure.js";
import { readInitializeResult } from "../../../examples/runtime/results.js";
import { budgetLeft, connect, isHttp } from "./client.js";

const CONFIGS = { absent: {}, empty: { config: {} }, filled: { config: { n: 1 }, client: "x" } };
const RESET_PARAMS = { absent: undefined, object: {}, array: [] };
const NO_LIMIT_SECONDS = 3600;

export function agentsFor(run) {
  const { design } = run;
  const httpPool = design.overHttp === "reset" ? "reset-on-taking" : "none";
  const pool = isHttp(run) ? httpPool : design.pool;
  const spareCount = isHttp(run) ? 0 : design.spares;
  const idle = [];
  const spares = [];

  /** An agent, or a failure to get one. A spare's failure waits for the scenario that takes it. */
  function takeNew() {
    while (spares.length <= spareCount) spares.push(start(run).catch((failure) => ({ failure })));
    return spares.shift();
  }

  return {
    async take() {
      const agent = idle.shift();
      if (!agent) return takeNew();
      const failure = pool === "reset-on-taking" ? await reset(agent, design) : undefined;
      if (!failure) return { agent };
      await agent.close();
      return design.afterFailedReset === "fail-scenario" ? { failure } : takeNew();
    },

    /** Gives the failure of a last reset, if the design reports that. */
    async giveBack(agent, hasFailed) {
      if (hasFailed && design.fault !== "pools-failed-agent") return agent.close();
      if (pool === "none") return dismiss(agent, run);
      if (pool === "reset-on-return" && (await reset(agent, design))) return agent.close();
      idle.push(agent);
    },

    async close() {
      const unused = (await Promise.all(spares)).flatMap(({ agent }) => agent ?? []);
      await Promise.all([...idle, ...unused].map((agent) => agent.close()));
    },
  };
}

async function start(run) {
  const { design } = run;
  let agent = connect(run);
  for (let tries = 0; ; tries++) {
    try {
      await initialize(agent, run);
      return { agent };
    } catch (failure) {
      const isLast = tries === design.retries || failure.isMismatch || budgetLeft(run) <= 0;
      const staysOn =
        !isLast && design.retryOn === "same-agent" && failure.reason === "agent_error";
      if (!staysOn) await agent.close();
      if (isLast) throw failure;
      if (design.tellsOfRetry) console.error(`trying initialize again after: ${failure.message}`);
      if (!staysOn) agent = connect(run);
    }
  }
}

async function initialize(agent, run) {
  const { design } = run;
  const params = { protocol_version: "1.0", ...CONFIGS[design.config] };
  const result = await agent.call("agent/initialize", params);
  if (/^(?!1\.)\d+\.\d+$/.test(result?.protocol_version))
    throw Object.assign(new Failure("protocol_error", "another major"), { isMismatch: true });
  run.agent = readInitializeResult(result);
  const resetsToo = isHttp(run) ? design.overHttp === "both" : design.resetsNewAgent;
  const failure = resetsToo ? await reset(agent, design) : undefined;
  if (failure) throw failure;
}

async function dismiss(agent, run) {
  const { design } = run;
  // Over HTTP, a reset that is not awaited could reach the next scenario.
  const isAwaited = design.farewellReset !== "unawaited" || isHttp(run);
  const resetting = design.farewellReset === "none" ? undefined : reset(agent, design);
  const failure = isAwaited ? await resetting : undefined;
  await agent.close();
  return design.farewellReset === "reported" ? failure : undefined;
}

/** Gives the failure, if there is one. */
async function reset(agent, { fault, resetParams }) {
  if (fault === "skips-reset") return undefined;
  const isCareless = fault === "careless-reset";
  const seconds = isCareless ? NO_LIMIT_SECONDS : undefined;
  try {
    const result = await agent.call("agent/reset", RESET_PARAMS[resetParams], seconds);
    return result === true || isCareless ? undefined : new Failure("protocol_error", "not true");
  } catch (failure) {
    return isCareless && failure.reason === "agent_error" ? undefined : failure;
  }
}
