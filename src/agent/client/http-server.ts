import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { stripVTControlCharacters } from "node:util";
import { listenLocally } from "../../../fault-agents/http.js";
import type { TargetSettings } from "../../core/target-settings.js";
import { Incomplete } from "../../system/errors.js";
import { describeExit } from "../../system/exit.js";
import { ProcessTree } from "../../system/process-tree.js";
import { pause, within } from "../../system/wait.js";
import { STILL_STARTING } from "./link.js";

const POLL_MS = 15;
// The character after it shows that the URL is whole, and not cut between two writes.
const LOOPBACK_URL =
  /https?:\/\/(?:127\.0\.0\.1|localhost|\[::1\]|0\.0\.0\.0):\d+[^\s"'<>()]*?(?=[.,;]?[\s"'<>()])/;

/** Runs `--start`, and waits until the agent takes connections. */
export async function startServer(
  settings: TargetSettings,
  signal: AbortSignal,
): Promise<{ url: URL; tree: ProcessTree }> {
  const port = await freePort();
  const withPort = (text: string) => text.replaceAll("{port}", String(port));
  let url = settings.target === "" ? undefined : new URL(withPort(settings.target));
  if (url && (await probePort(url)) === "open") {
    throw new Incomplete(
      `Something already listens on ${url.host}, so the run would test that and not --start. Stop it, or use {port}.`,
    );
  }
  const tree = new ProcessTree(withPort(settings.start ?? ""), settings);
  for (const stream of [tree.stdout, tree.stderr]) {
    let recent = "";
    stream.on("data", (chunk: Buffer) => {
      if (url) return;
      recent = recent.slice(-2000) + chunk.toString();
      url = loopbackUrlIn(recent);
    });
  }
  try {
    const deadline = performance.now() + settings.timeoutMs;
    while (performance.now() < deadline && !hasFailed(tree)) {
      if (url && (await probePort(url)) === "open") return { url, tree };
      await pause(POLL_MS, signal);
    }
    await within(100, tree.closed);
    throw new Incomplete(whyNoAgent(tree, url, settings.timeoutMs));
  } catch (error) {
    await tree.stop();
    throw error;
  }
}

async function freePort(): Promise<number> {
  const { port, stop } = await listenLocally(createServer());
  await stop();
  return port;
}

function loopbackUrlIn(output: string): URL | undefined {
  const printed = LOOPBACK_URL.exec(stripVTControlCharacters(output))?.[0];
  const address = printed?.replace("0.0.0.0", "127.0.0.1");
  return address !== undefined && URL.canParse(address) ? new URL(address) : undefined;
}

/** A command that ends well may have left the server running in the background. */
function hasFailed({ exit }: ProcessTree): boolean {
  return exit !== undefined && exit.code !== 0;
}

function whyNoAgent(tree: ProcessTree, url: URL | undefined, timeoutMs: number): string {
  const { exit, stderrTail } = tree;
  const missing = url
    ? `nothing listens on ${url.host}`
    : "it printed no loopback URL (flush it, or give --target)";
  const notFound = exit?.code === 127 ? " (command not found)" : "";
  const why = exit
    ? `it ${describeExit(exit)}${notFound}, and ${missing}.`
    : `after ${timeoutMs / 1000} s, ${missing}. ${STILL_STARTING}.`;
  return `--start gave no agent: ${why}\n${stderrTail}`.trim();
}

/** Tries a connection, and sends nothing. */
export async function probePort(
  url: URL,
  host = url.hostname,
): Promise<"open" | "refused" | "unknown"> {
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  const socket = connect({ host: host.replace(/^\[|\]$/g, ""), port });
  const outcome = once(socket, "connect").then(
    () => "open" as const,
    (error: unknown) =>
      (error as NodeJS.ErrnoException).code === "ECONNREFUSED" ? "refused" : "unknown",
  );
  const isKnown = await within(1000, outcome);
  socket.destroy();
  return isKnown ? outcome : "unknown";
}
