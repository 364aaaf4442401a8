// Runs a real runtime on vectors of replies.json, one to a scenario, with this process as its agent.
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

const JSON_RESPONSE = { status: 200, headers: { "Content-Type": "application/json" }, then: "end" };

/** Gives the report's scenario for each vector. */
export async function playReplies(t, [program, ...words], vectors, timeout) {
  const { transport } = vectors[0];
  let reached = 0;
  // Both runtimes play their scenarios in order, and begin each with initialize.
  const outputFor = (text) => {
    const { id, method } = JSON.parse(text);
    if (method === "agent/initialize") reached++;
    const { call, bytes, ...vector } = vectors[reached - 1];
    if (method === call.method) {
      const sent = fromParts(bytes).toString("latin1").replaceAll(call.id, id);
      return { ...vector, bytes: Buffer.from(sent, "latin1") };
    }
    return transport === "http"
      ? { ...JSON_RESPONSE, bytes: answer(text).reply }
      : { bytes: `${answer(text).reply}\n` };
  };

  const folder = scratch(t);
  const [manifest, report] = [MANIFEST_FILE, "report.json"].map((name) => join(folder, name));
  const target = await (transport === "http" ? httpAgent : stdioAgent)(t, outputFor);
  const scenarios = vectors.map(({ graders }) => ({ steps: [{ graders }] }));
  writeFileSync(manifest, manifestFiles({ transport, scenarios }, target)[MANIFEST_FILE]);
  const flags = ["--manifest", manifest, "--json-out", report, "--timeout", String(timeout)];
  await execa(program, [...words, ...flags], { cwd: folder, reject: false, stdio: "ignore" });
  if (reached !== vectors.length)
    throw new Error(`${reached} of ${vectors.length} scenarios reached the agent`);
  return JSON.parse(readFileSync(report, "utf8")).scenarios;
}

const httpAgent = (t, outputFor) =>
  serve(t, async (request, response) => {
    const { status, headers, bytes, then } = outputFor(await bodyOf(request));
    if (status) response.writeHead(status, headers);
    if (then === "end") return response.end(bytes);
    if (status) await new Promise((resolve) => response.write(bytes, resolve));
    if (then === "cut") response.destroy();
  });

/** The agent's process only joins its pipes to a socket, since Node would take much longer to start. */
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
  const call = { id: 7654321, method: "agent/step" };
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
