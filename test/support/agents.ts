import { once } from "node:events";
import { createServer } from "node:http";
import { answer } from "../../fault-agents/healthy.js";
import { nodeCommand } from "./paths.js";

// In one file each, which starts in half the time. examples.test.ts and package.test.ts run them as they are shipped.
export const exampleAgent = nodeCommand("test/example-agent");
export const exampleRuntime = nodeCommand("test/example-runtime.cjs");
export const plumbing = (...args) => nodeCommand("test/agent/plumbing-agent.cjs", ...args);

/** The options that reach a fault agent of the catalogue; without a name, a healthy one. */
export function faultAgent(name = "", transport = "stdio") {
  const command = `${nodeCommand("fault-agents/fault-agent.cjs")} ${name}`;
  return transport === "http" ? { start: `${command} --http` } : { target: command };
}

export const bodyOf = async (request) => Buffer.concat(await request.toArray()).toString();

/** Sends the healthy reply to a message. */
export function respond(response, message) {
  const { reply } = answer(message);
  response.statusCode = reply ? 200 : 202;
  response.setHeader("Content-Type", "application/json").end(reply);
}

export const healthy = async (request, response) => respond(response, await bodyOf(request));

/** Serves on loopback until the test ends. Returns the URL. */
export async function serve(t, handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.teardown(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/ecp`;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
