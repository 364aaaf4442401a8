import { constants } from "node:os";
import { checkTarget, headersOf, isUrl } from "../core/target-options.js";
import { Recorder } from "../proxy/relay/recorder.js";
import { serveStdio, startAgent, STOP_SIGNALS } from "../proxy/relay/serve-stdio.js";
import { UsageError } from "../system/errors.js";
import type { Exit } from "../system/exit.js";
import { print, printError } from "./print.js";
import { type RunFlags, toOptions } from "./run-flags.js";

export interface ProxyFlags extends Pick<RunFlags, "target" | "header" | "headerEnv" | "timeout"> {
  record?: string;
  http?: boolean;
  port?: number | string;
  inject?: string[];
}

/** The reference runtime's. */
const DEFAULT_TIMEOUT_S = 30;

/** A runtime starts one of these for each scenario, so HTTP and the faults load only when they are used. */
export async function proxyCommand(flags: ProxyFlags): Promise<void> {
  const { target, folder, headers, port, timeoutMs } = checked(flags);
  const runtimeTransport = flags.http ? "http" : "stdio";
  const injector =
    flags.inject &&
    new (await import("../proxy/relay/injector.js")).Injector(
      flags.inject,
      runtimeTransport,
      timeoutMs,
    );
  const http = flags.http ? await import("../proxy/relay/serve-http.js") : undefined;
  const { server, origin } = (await http?.listen(port)) ?? {};
  const client =
    isUrl(target) &&
    new (await import("../agent/client/http-client.js")).HttpClient(new URL(target), headers);
  const recorder = new Recorder({ folder, target, headers, runtimeTransport, warn: printError });
  if (!client || !http || !server) {
    const agent = client
      ? (await import("../proxy/relay/bridge.js")).bridge(client, recorder)
      : startAgent(target, recorder);
    return endAs(await serveStdio(agent, process, recorder, injector), recorder);
  }
  const relay = new http.HttpRelay(client, recorder, injector);
  server.on("request", (request, response) => relay.accept(request, response));
  for (const signal of STOP_SIGNALS)
    process.on(signal, () => endAs({ code: null, signal }, recorder));
  print(`${origin ?? ""}${http.PATH}\n`);
}

function checked(flags: ProxyFlags) {
  const options = toOptions({ ...flags, out: "" });
  const { record: folder, port = 0 } = flags;
  const { timeout = DEFAULT_TIMEOUT_S } = options;
  const target = flags.target?.trim() ?? "";
  const headers = headersOf(options);
  checkTarget("agent", target, undefined, Object.keys(headers).length > 0);
  if (!folder) throw new UsageError("--record is missing: give the folder for the recordings");
  if (flags.http && !isUrl(target))
    throw new UsageError(
      "--http needs a URL as --target. For a command, make the proxy's own command the target",
    );
  if (flags.port !== undefined && !flags.http) throw new UsageError("--port needs --http");
  if (typeof port !== "number")
    throw new UsageError(`--port needs a number, not ${JSON.stringify(port)}`);
  if (!(timeout > 0))
    throw new UsageError(
      `--timeout needs a number of seconds above 0, not ${JSON.stringify(timeout)}`,
    );
  return { target, folder, headers, port, timeoutMs: 1000 * timeout };
}

/** All output is out by now, and the runtime may keep stdin open for as long as this process lives. */
function endAs({ code, signal }: Exit, recorder: Recorder): never {
  recorder.flush();
  if (signal === null) process.exit(code ?? 1);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
  process.exit(128 + constants.signals[signal as NodeJS.Signals]);
}
