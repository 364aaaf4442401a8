import { once } from "node:events";
import { createServer } from "node:http";
import { answer } from "../../fault-agents/healthy.js";
import { inRoot, nodeCommand } from "./paths.js";

export const exampleAgent = nodeCommand("examples/agent/main");
export const plumbing = (...args) => nodeCommand("test/agent/plumbing-agent", ...args);

/** The options that reach a fault agent of the catalogue; without a name, a healthy one. */
export function faultAgent(name = "", transport = "stdio") {
  const command = `'${process.execPath}' '${inRoot("dist/fault-agents/fault-agent.cjs")}' ${name}`;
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
