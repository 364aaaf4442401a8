import { fileURLToPath } from "node:url";
import { shellWord } from "../shell-word.js";

const PLAYER = new URL("dist/fault-agents/player.cjs", import.meta.resolve("ecp-conformance/package.json"));

/** Reading extra certificates doubles Node's start-up, and a user's options could make it print. */
const WITHOUT_SETTINGS = ["/usr/bin/env", "-u", "NODE_EXTRA_CA_CERTS", "-u", "NODE_OPTIONS"];

/** The shell line that starts the fault agents' player. */
export function playerCommand(words: string[]): string {
  return [...WITHOUT_SETTINGS, process.execPath, fileURLToPath(PLAYER), ...words].map(shellWord).join(" ");
}
