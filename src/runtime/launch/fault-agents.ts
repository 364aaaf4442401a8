import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { listenLocally, serveHttp } from "../../../fault-agents/http.js";
import { JOURNAL_FILE } from "../../../fault-agents/journal.js";
import { SCRIPT_FILE, scriptedResponder } from "../../../fault-agents/script.js";
import { shellWord } from "../../system/shell-word.js";
import { type Plan, scriptOf } from "../case/plan.js";
import { faultAgentCommandLine } from "../fault-agent.js";
import { runsInProcess, serveInProcess } from "./in-process.js";

/**
 * Readies the agents of one launch. `target` is for the manifest, and `mark` is the part of it that
 * has no local path.
 */
export async function startFaultAgents(plan: Plan, folder: string, timeoutMs: number) {
  if (plan.transport === "http" && plan.unreachable) return refusingPort();
  const script = scriptOf(plan, timeoutMs);
  writeFileSync(join(folder, SCRIPT_FILE), JSON.stringify(script));
  // By path: a reply can fall due after the launch, when a descriptor would already belong to
  // something else.
  const journal = join(folder, JOURNAL_FILE);
  if (plan.transport === "http") {
    const agent = await serveHttp(scriptedResponder(script, { folder, journal, agent: 0 }));
    return { target: agent.url, mark: agent.url, close: agent.stop };
  }
  const close = () => Promise.resolve();
  if (plan.unreachable) {
    return { target: shellWord(join(folder, "no-such-agent")), mark: "no-such-agent", close };
  }
  const inProcess = runsInProcess(plan)
    ? await serveInProcess(folder, (agent) =>
        scriptedResponder(script, { folder, journal, agent, isRelayed: true }),
      )
    : undefined;
  // The variables would slow every start, or load foreign code.
  const ownProcess = `unset NODE_EXTRA_CA_CERTS NODE_OPTIONS\nexec ${faultAgentCommandLine(["--script", folder])}\n`;
  const starter = join(folder, "agent.sh");
  writeFileSync(starter, inProcess?.script ?? ownProcess);
  // Two plain words work with or without a shell.
  const target = `/bin/sh ${shellWord(starter)}`;
  return { target, mark: "agent.sh", close: () => Promise.resolve(inProcess?.close()) };
}

/**
 * The near end of an open connection refuses callers, and nobody else can take its port meanwhile.
 */
async function refusingPort() {
  const { port, stop } = await listenLocally(
    createServer({ requestTimeout: 0, headersTimeout: 0 }),
  );
  const socket = connect({ port, host: "127.0.0.1", localAddress: "127.0.0.1" }).on(
    "error",
    () => undefined,
  );
  await once(socket, "connect");
  const target = `http://127.0.0.1:${socket.localPort ?? 0}/ecp`;
  return { target, mark: target, close: () => stop().then(() => void socket.destroy()) };
}
