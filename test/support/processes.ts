import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { cli, scratch } from "./paths.js";

/** Runs the command, as outside CI. It never rejects. */
export const command = (words, { env, ...options } = {}) =>
  execa(process.execPath, [cli, ...words], {
    reject: false,
    env: { GITHUB_ACTIONS: undefined, ECP_RPC_TIMEOUT: undefined, ...env },
    ...options,
  });

/** All that the command prints and writes, as in a GitHub job. */
export async function outputOf(t, words, variables = {}) {
  const out = scratch(t);
  const env = {
    GITHUB_ACTIONS: "true",
    GITHUB_STEP_SUMMARY: join(out, "summary.md"),
    ...variables,
  };
  const { stdout, stderr } = await command([...words, "--out", out], { env });
  const texts = readdirSync(out, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"));
  return [stdout, stderr, ...texts].join();
}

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

export async function until(condition) {
  while (!condition()) await setTimeout(20);
}

export const untilExists = (file) => until(() => existsSync(file));
