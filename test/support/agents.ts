import { inRoot, nodeCommand } from "./paths.js";

// Node starts 90 ms faster without it, and no test needs those certificates.
delete process.env.NODE_EXTRA_CA_CERTS;

export const exampleAgent = nodeCommand("examples/agent/main");
export const plumbing = (...args) => nodeCommand("test/agent/plumbing-agent", ...args);

/** The options that reach a fault agent of the catalogue; without a name, a healthy one. */
export function faultAgent(name = "", transport = "stdio") {
  const command = `'${process.execPath}' '${inRoot("dist/fault-agents/player.cjs")}' ${name}`;
  return transport === "http" ? { start: `${command} --http` } : { target: command };
}

export const failedIds = (report, tiers = ["core", "strict", "hardened"]) =>
  report.checks.filter(({ status, tier }) => status === "fail" && tiers.includes(tier)).map(({ id }) => id);

export const checkIn = (report, id) => report.checks.find((check) => check.id === id);
