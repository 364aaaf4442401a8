import type { AddressInfo } from "node:net";
import { constants } from "node:os";
import { checkTarget, headersOf, isUrl } from "../core/target-options.js";
import { Recorder } from "../proxy/relay/recorder.js";
import { serveStdio } from "../proxy/relay/serve-stdio.js";
import { startAgent } from "../proxy/relay/stdio-agent.js";
import { UsageError } from "../system/errors.js";
import type { Exit } from "../system/exit.js";
import { print, printError } from "./print.js";
import { toOptions } from "./run-flags.js";

export interface ProxyFlags {
  target?: string;
  record?: string;
  header?: string[];
  headerEnv?: string[];
  http?: boolean;
  port?: number | string;
  inject?: string[];
  timeout?: number;
}

/** The reference runtime's. */
const DEFAULT_TIMEOUT_S = 30;

/** A runtime starts one of these for each scenario, so HTTP and the faults load only when they are used. */
export async function proxyCommand(flags: ProxyFlags): Promise<void> {
  const { target, folder, headers, port, timeoutMs } = checked(flags);
  const runtimeTransport = flags.http ? "http" : "stdio";
  const injector =
    flags.inject &&
    new (await import("../proxy/relay/injector.js")).Injector(flags.inject, runtimeTransport, timeoutMs);
  const startRecording = () => new Recorder({ folder, target, headers, runtimeTransport, warn: printError });
  if (!isUrl(target)) {
    const recorder = startRecording();
    return endAs(await serveStdio(startAgent(target, process.stdin, recorder), process, recorder, injector));
  }

  const { Endpoint } = await import("../proxy/relay/endpoint.js");
  if (!flags.http) {
    const { bridge } = await import("../proxy/relay/bridge.js");
    const recorder = startRecording();
    const agent = bridge(new Endpoint(new URL(target), headers, recorder), recorder, printError);
    return endAs(await serveStdio(agent, process, recorder, injector));
  }

  const { HttpRelay, listen, PATH } = await import("../proxy/relay/serve-http.js");
  const server = await listen(port);
  const recorder = startRecording();
  const relay = new HttpRelay(new Endpoint(new URL(target), headers, recorder), recorder, injector, printError);
  server.on("request", (request, response) => relay.relay(request, response));
  print(`http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}\n`);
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
    throw new UsageError("--http needs a URL as --target. For a command, make the proxy's own command the target");
  if (flags.port !== undefined && !flags.http) throw new UsageError("--port needs --http");
  if (typeof port !== "number") throw new UsageError(`--port needs a number, not ${JSON.stringify(port)}`);
  if (!(timeout > 0))
    throw new UsageError(`--timeout needs a number of seconds above 0, not ${JSON.stringify(timeout)}`);
  return { target, folder, headers, port, timeoutMs: 1000 * timeout };
}

/** All output is out by now, and the runtime may keep stdin open for as long as this process lives. */
function endAs({ code, signal }: Exit): never {
  if (signal === null) process.exit(code ?? 1);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
  process.exit(128 + constants.signals[signal as NodeJS.Signals]);
}
