import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "../../src/index.js";
import { nodeCommand } from "./paths.js";

/** The options that reach test/agent/chance-agent.ts, which counts its steps in this folder. */
export function chanceAgent(folder, slip, when, transport = "stdio") {
  const command = nodeCommand("test/agent/chance-agent", join(folder, "steps"), slip, String(when));
  return transport === "http" ? { start: `${command} --http` } : { target: command };
}

/** Runs the suite on it. `steps` is how many chances it had to slip. */
export async function runByChance(slip, when, transport, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), "ecp-chance-"));
  try {
    const report = await run({
      ...chanceAgent(folder, slip, when, transport),
      timeout: 5,
      ...options,
    });
    return { report, steps: readFileSync(join(folder, "steps"), "utf8").split("\n").length - 1 };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
