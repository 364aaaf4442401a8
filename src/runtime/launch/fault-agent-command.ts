import { fileURLToPath } from "node:url";
import { shellWord } from "../../system/shell-word.js";

const PROGRAM = new URL("dist/fault-agents/fault-agent.cjs", import.meta.resolve("ecp-conformance/package.json"));

/** The shell line that starts a fault agent. */
export function faultAgentCommandLine(words: string[]): string {
  return [process.execPath, fileURLToPath(PROGRAM), ...words].map(shellWord).join(" ");
}
