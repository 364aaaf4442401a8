import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "../../src/index.js";
import { nodeCommand } from "./paths.js";

/** The options that reach test/agent/chance-agent.ts, which logs its steps in this folder. */
export function chanceAgent(folder, faults, transport = "stdio") {
  const words = faults.split(" ");
  const command = nodeCommand("test/agent/chance-agent.cjs", join(folder, "steps"), ...words);
  return transport === "stdio" ? { target: command } : { start: `${command} --http` };
}

/**
 * Runs the suite on it. `steps` is how many chances it had to slip. The transport "running" is HTTP,
 * to a server that the suite cannot restart.
 */
export async function runByChance(faults, transport, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), "ecp-chance-"));
  const log = join(folder, "steps");
  let reach = chanceAgent(folder, faults, transport);
  const server = transport === "running" && spawn("sh", ["-c", `exec ${reach.start}`]);
  try {
    if (server) reach = { target: String(await once(server.stdout, "data")).trim() };
    const report = await run({ ...reach, timeout: 5, ...options });
    return {
      report,
      steps: existsSync(log) ? readFileSync(log, "utf8").split("\n").length - 1 : 0,
    };
  } finally {
    if (server) server.kill();
    rmSync(folder, { recursive: true });
  }
}
