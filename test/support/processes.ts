import { existsSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { cli } from "./paths.js";

/** Runs the command, as outside CI. It never rejects. */
export const command = (words, { env, ...options } = {}) =>
  execa(process.execPath, [cli, ...words], {
    reject: false,
    env: { GITHUB_ACTIONS: undefined, ECP_RPC_TIMEOUT: undefined, ...env },
    ...options,
  });

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc/self") || !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}

/** Of the process ids in a file, those that are still running. */
export const survivors = (file) =>
  readFileSync(file, "utf8").trim().split(/\s+/).map(Number).filter(isRunning);

export async function untilExists(file) {
  while (!existsSync(file)) await setTimeout(20);
}
