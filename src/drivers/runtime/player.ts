import { fileURLToPath } from "node:url";

const PLAYER = new URL("dist/fault-agents/player.cjs", import.meta.resolve("ecp-conformance/package.json"));

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The shell line that starts the fault agents' player. */
export function playerCommand(words: string[]): string {
  return [process.execPath, fileURLToPath(PLAYER), ...words].map(shellWord).join(" ");
}
