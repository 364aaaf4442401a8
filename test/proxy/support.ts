import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { analyze } from "../../src/index.js";
import { shellWord } from "../../src/system/shell-word.js";
import { cli, scratch } from "../support/paths.js";
import { until } from "../support/processes.js";

const CALL_ENDINGS = ["closed", "gap", "runtime-left"];

export const proxyLine = (target, folder, ...flags) =>
  [process.execPath, cli, "proxy", "--target", target, "--record", folder, ...flags]
    .map(shellWord)
    .join(" ");

/** Starts a proxy that ends with the test. `ended` gives its exit code and signal. */
export function startProxy(t, target, flags = [], env = {}) {
  const folder = scratch(t);
  const words = [cli, "proxy", "--target", target, "--record", folder, ...flags];
  const child = spawn(process.execPath, words, { env: { ...process.env, ...env } });
  t.teardown(() => child.kill("SIGKILL"));
  return { child, folder, ended: once(child, "close") };
}

export async function startHttpProxy(t, target, flags = [], env = {}) {
  const proxy = startProxy(t, target, ["--http", ...flags], env);
  const [line] = await once(proxy.child.stdout, "data");
  return { ...proxy, url: line.toString().trim() };
}

export const recordedIn = (folder) =>
  readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("");

/** The proxy passes a response on before it records its end, so the client may be ahead of it. */
export async function analyzeWhenRecorded(folder, options) {
  await until(() => {
    // A line that is still being written has no line end.
    const lines = recordedIn(folder).split("\n").slice(0, -1);
    const ofCalls = lines.map((line) => JSON.parse(line)).filter((entry) => entry.request);
    const hasEnded = ({ request }) =>
      ofCalls.some((entry) => entry.request === request && CALL_ENDINGS.includes(entry.event));
    return ofCalls.every(hasEnded);
  });
  return analyze(folder, options);
}

export const request = (id, method, params) =>
  JSON.stringify({ jsonrpc: "2.0", id, method, params });
export const initialize = (id = 1) =>
  request(id, "agent/initialize", { protocol_version: "1.0", config: {} });
export const step = (id, input = "Where is my order?") => request(id, "agent/step", { input });
