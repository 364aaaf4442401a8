// Runs a real runtime on vectors, with this process as its agent.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { parse, parseNumberAndBigInt } from "lossless-json";
import { answer } from "../../fault-agents/healthy.js";
import { fromParts } from "../../scripts/generated/vectors/bytes.js";
import { MANIFEST_FILE, manifestFiles } from "../../src/runtime/launch/manifest.js";
import { bodyOf, serve } from "../support/agents.js";
import { scratch } from "../support/paths.js";

const CALL_ID = 7654321;
const JSON_RESPONSE = { status: 200, headers: { "Content-Type": "application/json" }, then: "end" };

/** The reply of a vector, with the id of the request that it answers. */
function withId({ bytes, ...reply }, id) {
  const sent = fromParts(bytes).toString("latin1").replaceAll(CALL_ID, id);
  return { ...reply, bytes: Buffer.from(sent, "latin1") };
}

/** Runs the runtime on a plan whose agent gives `outputFor` each request. Gives its report. */
async function reportOn(t, [program, ...words], { plan, outputFor, timeout }) {
  const folder = scratch(t);
  const manifest = join(folder, MANIFEST_FILE);
  const report = join(folder, "report.json");
  const target = await (plan.transport === "http" ? httpAgent : stdioAgent)(t, outputFor);
  writeFileSync(manifest, manifestFiles(plan, target)[MANIFEST_FILE]);
  const flags = ["--manifest", manifest, "--json-out", report, "--timeout", String(timeout)];
  await execa(program, [...words, ...flags], { cwd: folder, reject: false, stdio: "ignore" });
  return JSON.parse(readFileSync(report, "utf8"));
}

/** Gives the report's scenario for each vector of replies.json. */
export async function playReplies(t, command, vectors, timeout) {
  const { transport } = vectors[0];
  let reached = 0;
  // Both runtimes play their scenarios in order, and begin each with initialize.
  const outputFor = (text) => {
    const { id, method } = JSON.parse(text);
    if (method === "agent/initialize") reached++;
    const vector = vectors[reached - 1];
    if (method === vector.call.method) return withId(vector, id);
    const declared = `"capabilities":${JSON.stringify(vector.capabilities ?? {})}`;
    const healthy = answer(text).reply.replace('"capabilities":{}', declared);
    return transport === "http" ? { ...JSON_RESPONSE, bytes: healthy } : { bytes: `${healthy}\n` };
  };
  const scenarios = vectors.map(({ graders }) => ({ steps: [{ graders }] }));
  const report = await reportOn(t, command, { plan: { transport, scenarios }, outputFor, timeout });
  if (reached !== vectors.length)
    throw new Error(`${reached} of ${vectors.length} scenarios reached the agent`);
  return report.scenarios;
}

/**
 * Plays scenarios of scenarios.json in one run. Gives the report, and how many steps each scenario
 * sent.
 */
export async function playScenarios(t, command, scenarios, timeout) {
  const sent = [];
  const outputFor = (text) => {
    const { id, method } = JSON.parse(text);
    if (method === "agent/initialize") sent.push(0);
    const at = sent.length - 1;
    if (method === "agent/initialize") return withId(scenarios[at].initialize, id);
    const { reply = { bytes: [], then: "end" } } = scenarios[at].steps[sent[at]++];
    return withId(reply, id);
  };
  const planned = scenarios.map(({ steps }) => ({
    steps: steps.map(({ graders }) => ({ graders })),
  }));
  const plan = { transport: "stdio", scenarios: planned };
  return { report: await reportOn(t, command, { plan, outputFor, timeout }), sent };
}

const httpAgent = (t, outputFor) =>
  serve(t, async (request, response) => {
    const { status, headers, bytes, then } = outputFor(await bodyOf(request));
    if (status) response.writeHead(status, headers);
    if (then === "end") return response.end(bytes);
    if (status) await new Promise((resolve) => response.write(bytes, resolve));
    if (then === "cut") response.destroy();
  });

/**
 * The agent's process only joins its pipes to a socket, since Node would take much longer to start.
 */
async function stdioAgent(t, outputFor) {
  const server = createServer((socket) => {
    const lines = createInterface(socket).on("error", () => undefined);
    lines.on("line", (line) => {
      // An empty line stands for the end of the agent's input.
      const { bytes, then } = line === "" ? { then: "end" } : outputFor(line);
      socket[then === "end" ? "end" : "write"](bytes);
    });
    socket
      .on("error", () => undefined)
      .setNoDelay()
      .unref();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.teardown(() => void server.close());
  const socket = `/dev/tcp/127.0.0.1/${server.address().port}`;
  return `exec bash -c 'exec 3<>${socket} 2>/dev/null; { cat; echo; } <&0 >&3 & exec cat <&3'`;
}

/** A vector of graders.json as a reply over HTTP, with the grader for its step. */
export function asReply({
  grader,
  result,
  grader_json,
  result_json = JSON.stringify(result),
  ...vector
}) {
  const exact = grader_json ? parse(grader_json, null, parseNumberAndBigInt) : grader;
  const call = { id: CALL_ID, method: "agent/step" };
  const bytes = [{ text: `{"jsonrpc":"2.0","id":${call.id},"result":${result_json}}` }];
  return {
    ...vector,
    ...JSON_RESPONSE,
    transport: "http",
    call,
    bytes,
    allowed: ["ok"],
    graders: [exact],
  };
}
