import { constants } from "node:os";
import { checkTarget, headersOf, isUrl } from "../core/target-options.js";
import type { Transport } from "../protocol/ecp.js";
import type { Injector } from "../proxy/relay/injector.js";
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

type ProxySettings = ReturnType<typeof toProxySettings>;

/**
 * A runtime starts one of these for each scenario, so HTTP and the faults load only when they are
 * used.
 */
export async function proxyCommand(flags: ProxyFlags): Promise<void> {
  const settings = toProxySettings(flags);
  const injector = flags.inject && (await injectorFor(flags.inject, settings));
  if (flags.http) await relayHttp(settings, injector);
  else await relayStdio(settings, injector);
}

async function relayStdio(settings: ProxySettings, injector: Injector | undefined): Promise<void> {
  const recorder = recorderFor(settings);
  const agent = isUrl(settings.target)
    ? await bridgeToHttp(settings, recorder)
    : startAgent(settings.target, recorder);
  endAs(await serveStdio(agent, process, recorder, injector), recorder);
}

async function relayHttp(settings: ProxySettings, injector: Injector | undefined): Promise<void> {
  const { HttpRelay, listen, PATH } = await import("../proxy/relay/serve-http.js");
  const { server, origin } = await listen(settings.port);
  const client = await clientFor(settings);
  const recorder = recorderFor(settings);
  const relay = new HttpRelay(client, recorder, injector);
  server.on("request", (request, response) => relay.accept(request, response));
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => endAs({ code: null, signal }, recorder));
  }
  print(`${origin}${PATH}\n`);
}

async function bridgeToHttp(settings: ProxySettings, recorder: Recorder) {
  const { bridge } = await import("../proxy/relay/bridge.js");
  return bridge(await clientFor(settings), recorder);
}

async function clientFor({ target, headers }: ProxySettings) {
  const { HttpClient } = await import("../agent/client/http-client.js");
  return new HttpClient(new URL(target), headers);
}

async function injectorFor(faults: string[], { runtimeTransport, timeoutMs }: ProxySettings) {
  const { Injector } = await import("../proxy/relay/injector.js");
  return new Injector(faults, runtimeTransport, timeoutMs);
}

function recorderFor({ folder, target, headers, runtimeTransport }: ProxySettings): Recorder {
  return new Recorder({ folder, target, headers, runtimeTransport, warn: printError });
}

function toProxySettings(flags: ProxyFlags) {
  const options = toOptions({ ...flags, out: "" });
  const { record: folder, port = 0 } = flags;
  const { timeout = DEFAULT_TIMEOUT_S } = options;
  const target = flags.target?.trim() ?? "";
  const headers = headersOf(options);
  checkTarget("agent", target, undefined, Object.keys(headers).length > 0);
  if (!folder) throw new UsageError("--record is missing: give the folder for the recordings");
  if (flags.http && !isUrl(target)) {
    throw new UsageError(
      "--http needs a URL as --target. For a command, make the proxy's own command the target",
    );
  }
  if (flags.port !== undefined && !flags.http) throw new UsageError("--port needs --http");
  if (typeof port !== "number") {
    throw new UsageError(`--port needs a number, not ${JSON.stringify(port)}`);
  }
  if (!(timeout > 0)) {
    throw new UsageError(
      `--timeout needs a number of seconds above 0, not ${JSON.stringify(timeout)}`,
    );
  }
  const runtimeTransport: Transport = flags.http ? "http" : "stdio";
  return { target, folder, headers, port, runtimeTransport, timeoutMs: 1000 * timeout };
}

/**
 * Ends this process at once, as the agent ended. All output is out by now, and the runtime may keep
 * stdin open for as long as this process lives.
 */
function endAs({ code, signal }: Exit, recorder: Recorder): never {
  recorder.flush();
  if (signal === null) process.exit(code ?? 1);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
  process.exit(128 + constants.signals[signal as NodeJS.Signals]);
}
