// What the proxy adds to a round trip and to a start, and how `analyze` grows with the number of recordings.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { Agent, request as httpRequest } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { initialize, proxyLine, step } from "../test/proxy/support.js";
import { faultAgent } from "../test/support/agents.js";
import { inRoot, nodeCommand } from "../test/support/paths.js";
import { measure, wanted } from "./measure.js";

const ROUNDS = 9;
const TRIPS = 1000;
const STARTS = 11;

const folder = mkdtempSync(join(tmpdir(), "ecp-bench-"));
const { target: agent } = faultAgent();
// A real agent has keys in its environment, and every message is searched for them.
const env: NodeJS.ProcessEnv = {
  ...process.env,
  MODEL_API_KEY: `sk-${"q7Zr1xKp0aLw9Yt4mB".repeat(2)}`,
  SEARCH_TOKEN: "m3Vb8cXe5uJd2Hs6",
};
const start = (line, given = env) =>
  spawn(`exec ${line}`, { shell: true, env: given, stdio: ["pipe", "pipe", "inherit"] });
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function overStdio(line, given = env) {
  const child = start(line, given);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const call = async (message) => {
    child.stdin.write(`${message}\n`);
    return (await lines.next()).value;
  };
  const stop = () => {
    child.stdin.end();
    return once(child, "close");
  };
  return { call, stop };
}

async function overHttp(line) {
  const child = start(line);
  const url = String(await once(child.stdout, "data")).trim();
  const options = {
    method: "POST",
    agent: new Agent({ keepAlive: true }),
    headers: { "Content-Type": "application/json" },
  };
  const call = async (message) =>
    text((await once(httpRequest(url, options).end(message), "response"))[0]);
  return { url, call, stop: () => child.kill() };
}

async function msPerTrip({ call }) {
  const startedAt = performance.now();
  for (let id = 0; id < TRIPS; id++) {
    if (JSON.parse(await call(step(id))).id !== id) throw new Error("a wrong reply");
  }
  return (performance.now() - startedAt) / TRIPS;
}

async function msToFirstReply(line) {
  const startedAt = performance.now();
  const peer = overStdio(line);
  await peer.call(initialize());
  const ms = performance.now() - startedAt;
  await peer.stop();
  return ms;
}

/** Takes the two in turns, so that both meet the same machine. */
async function compare(name, { rounds, work, direct, proxied }) {
  const proxiedTimes = [];
  const directTimes = [];
  while (proxiedTimes.length < rounds) {
    proxiedTimes.push(await work(proxied));
    directTimes.push(await work(direct));
  }
  const ours = median(proxiedTimes);
  const theirs = median(directTimes);
  console.log(
    `${name}: ${ours.toFixed(3)} ms against ${theirs.toFixed(3)} ms, ratio ${(ours / theirs).toFixed(2)}`,
  );
}

if (wanted("stdio")) {
  const direct = overStdio(agent);
  const proxied = overStdio(proxyLine(agent, folder));
  await compare("stdio round trip", { rounds: ROUNDS, work: msPerTrip, direct, proxied });
  await Promise.all([direct.stop(), proxied.stop()]);
}
if (wanted("http")) {
  const direct = await overHttp(`${agent} --http`);
  const proxied = await overHttp(proxyLine(direct.url, folder, "--http"));
  await compare("http round trip", { rounds: ROUNDS, work: msPerTrip, direct, proxied });
  for (const { stop } of [proxied, direct]) stop();
}
if (wanted("keys")) {
  const key = (prefix, length) => prefix + randomBytes(length).toString("base64url");
  const bare = { PATH: process.env.PATH };
  const keys = {
    ...bare,
    OPENAI_API_KEY: key("sk-proj-", 117),
    ANTHROPIC_API_KEY: key("sk-ant-api03-", 72),
  };
  const line = proxyLine(nodeCommand("test/proxy/long-replies"), folder);
  const msPerRun = async (given) => {
    const peer = overStdio(line, given);
    const startedAt = performance.now();
    for (let id = 0; id < 10; id++) await peer.call(step(id));
    await peer.stop();
    return performance.now() - startedAt;
  };
  await compare("ten 3 MB replies, with two keys and without", {
    rounds: 5,
    work: msPerRun,
    direct: bare,
    proxied: keys,
  });
}
if (wanted("start")) {
  await compare("start to first reply", {
    rounds: STARTS,
    work: msToFirstReply,
    direct: agent,
    proxied: proxyLine(agent, folder),
  });
}

for (const count of wanted("analyze") ? [1000, 10_000] : []) {
  const recordings = join(folder, String(count));
  mkdirSync(recordings);
  for (let at = 0; at < count; at++) {
    copyFileSync(inRoot("test/formats/recordings/1/stdio.jsonl"), join(recordings, `${at}.jsonl`));
  }
  const { report, peakMegabytes } = await measure(["analyze", recordings]);
  if (report.cost.launches !== count) throw new Error("not every recording was judged");
  console.log(
    `analyze ${count} recordings: ${(report.duration_ms / 1000).toFixed(1)} s, ${peakMegabytes} MB`,
  );
}
rmSync(folder, { recursive: true });
