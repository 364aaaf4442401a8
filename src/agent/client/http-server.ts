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
  const free = await listenLocally(createServer());
  const port = await free.stop().then(() => String(free.port));
  let url =
    settings.target === "" ? undefined : new URL(settings.target.replaceAll("{port}", port));
  if (url && (await knock(url)) === "open") {
    throw new Incomplete(
      `Something already listens on ${url.host}, so the run would test that and not --start. Stop it, or use {port}.`,
    );
  }
  const tree = new ProcessTree((settings.start ?? "").replaceAll("{port}", port), settings);
  for (const stream of [tree.stdout, tree.stderr]) {
    let recent = "";
    stream.on("data", (chunk: Buffer) => {
      if (url) return;
      recent = recent.slice(-2000) + chunk.toString();
      const found = LOOPBACK_URL.exec(stripVTControlCharacters(recent))?.[0].replace(
        "0.0.0.0",
        "127.0.0.1",
      );
      if (found !== undefined && URL.canParse(found)) url = new URL(found);
    });
  }
  try {
    const deadline = performance.now() + settings.timeoutMs;
    // A command that ends well may have left the server running in the background.
    while (performance.now() < deadline && (tree.exit?.code ?? 0) === 0 && !tree.exit?.signal) {
      if (url && (await knock(url)) === "open") return { url, tree };
      await pause(POLL_MS, signal);
    }
    await within(100, tree.closed);
    const missing = url
      ? `nothing listens on ${url.host}`
      : "it printed no loopback URL (flush it, or give --target)";
    const { exit, stderrTail } = tree;
    const notFound = exit?.code === 127 ? " (command not found)" : "";
    const cause = exit
      ? `it ${describeExit(exit)}${notFound}`
      : `after ${settings.timeoutMs / 1000} s`;
    const advice = exit ? "" : ` ${STILL_STARTING}.`;
    throw new Incomplete(
      `--start gave no agent: ${cause}, and ${missing}.${advice}\n${stderrTail}`.trim(),
    );
  } catch (error) {
    await tree.stop();
    throw error;
  }
}

/** Tries a connection, and sends nothing. */
export async function knock(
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
