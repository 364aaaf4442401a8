import { fileURLToPath } from "node:url";
import { shellWord } from "../shell-word.js";

const PLAYER = new URL("dist/fault-agents/player.cjs", import.meta.resolve("ecp-conformance/package.json"));

/** The shell line that starts the fault agents' player. */
export function playerCommand(words: string[]): string {
  return [process.execPath, fileURLToPath(PLAYER), ...words].map(shellWord).join(" ");
}
