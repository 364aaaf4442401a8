import { once } from "node:events";
import { Agent, request } from "node:http";
import { connect } from "node:net";
import { createParser } from "eventsource-parser";
import { Failure } from "../../../examples/runtime/failure.js";

/** The limit that httpx has for each read, unless it is told otherwise. */
const LIBRARY_LIMIT_MS = 5000;

const HEADERS = {
  "Content-Type": "application/json",
  Accept: "application/json, text/event-stream",
};
/** As Java's client sends them. */
const MORE_HEADERS = {
  "content-type": "application/json; charset=utf-8",
  accept: "text/event-stream,application/json;q=0.9",
  "accept-encoding": "gzip",
  connection: "Upgrade, HTTP2-Settings",
  upgrade: "h2c",
  "http2-settings": "AAMAAABkAAQAAP__",
};

/** A transport, like that of `startProcess`. */
export function connectHttp({ design, manifest: { target } }) {
  const agent = new Agent({ keepAlive: design.keepsAlive });
  let hasProbed = false;

  async function* send(body) {
    if (!hasProbed) await probe(target, design);
    hasProbed = true;
    const headers = design.extraHeaders ? MORE_HEADERS : HEADERS;
    const post = request(target, { method: "POST", headers, agent });
    if (design.fault === "hidden-limit")
      post.setTimeout(LIBRARY_LIMIT_MS, () => post.destroy(new Failure("timeout", "no reply")));
    post.on("error", () => undefined);
    if (design.chunked) post.write(body);
    post.end(design.chunked ? undefined : body);
    const [response] = await once(post, "response");
    yield* messagesOf(response, design);
  }

  return { send, close: async () => agent.destroy() };
}

async function probe(target, design) {
  if (design.probe === "get") {
    const get = request(target, { headers: { Accept: "text/event-stream" }, agent: false }).end();
    const [response] = await once(get, "response");
    response.resume();
  }
  if (design.probe === "connect") {
    const { port, hostname } = new URL(target);
    const socket = connect(Number(port), hostname);
    await once(socket, "connect");
    socket.destroy();
  }
}

async function* messagesOf(response, design) {
  if (response.statusCode !== 200) {
    const body = Buffer.concat(await response.toArray());
    if (design.readsErrorBody && body.includes('"error":{')) return yield body;
    throw new Failure("transport_error", `HTTP status ${response.statusCode}`);
  }
  if (!/^text\/event-stream/i.test(response.headers["content-type"] ?? ""))
    return yield Buffer.concat(await response.toArray());
  const events = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(Buffer.from(data)) });
  const decoder = new TextDecoder();
  for await (const bytes of response) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    if (!design.readsStreamToEnd) yield* events.splice(0);
  }
  yield* events;
}
