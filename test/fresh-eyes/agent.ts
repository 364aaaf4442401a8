// A legal ECP agent, built as a pipeline of streams. It meets every MUST; each --style takes an unusual reading.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

const STYLES = {
  moody: "refuses any input that is long or not ASCII, with a different error each time",
  brittle: "gives up on a message over 32 KiB or with invalid UTF-8, and ignores batches on stdio",
  dribble: "writes each reply in two pieces, cut inside a character where it can",
  backwards: "answers the lines of one read last to first",
  chatty: "logs JSON-RPC lookalikes to stderr",
  lingers: "starts slowly, and stays for three seconds after the end of input",
  sse: "sends each reply of a batch as its own SSE event, and opens a stream for a GET",
  open: "leaves the SSE stream open after replying",
  close: "closes the connection after every response",
};
const { values } = parseArgs({
  options: { http: { type: "string" }, style: { type: "string", multiple: true } },
});
const style = new Set(values.style);
for (const name of style)
  if (!Object.hasOwn(STYLES, name)) throw new Error(`Unknown style: ${name}`);

const LIMIT = 32 * 1024;
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isResponse = (value) =>
  isObject(value) &&
  !("method" in value) &&
  "id" in value &&
  ("result" in value || "error" in value);
const failure = (code, message) => ({ error: { code, message, retryable: false } });
const envelope = (id, outcome) => ({ trace: "é", ...outcome, jsonrpc: "2.0", id });
let turns = 0;

function outcomeOf({ method, params }) {
  switch (method) {
    case "agent/initialize":
      // Whatever the offer, naming its own version leaves the decision to the runtime.
      return {
        result: {
          protocol_version: "1.0",
          name: "名\u2028前",
          capabilities: { "": null },
          error: "none",
        },
      };
    case "agent/reset":
      return { result: true };
    case "agent/step":
      return step(params?.input);
    default:
      return failure(-32601, `There is no ${method}`);
  }
}

function step(input) {
  turns += 1;
  if (typeof input !== "string") return failure(-32603, "input is not text");
  if (style.has("moody") && !/^[ -~]{1,200}$/.test(input)) {
    return failure([-32602, -32603, -32099, 0, 429][turns % 5], "I would rather not");
  }
  const result = {
    status: turns % 2 ? "paused" : "done",
    public_output: turns % 3 ? `\u0085\u2029😀 }{ ${input}` : null,
    evaluation_context: "one thing",
    private_thought: "another",
    tool_calls: turns % 2 ? [] : null,
    usage: [{}, null, { input_tokens: 0, output_tokens: 0, total_tokens: 0 }][turns % 3],
  };
  return { result };
}

function* repliesTo(message) {
  if (values.http && isResponse(message)) return;
  const hasId = isObject(message) && "id" in message;
  const id =
    hasId && (typeof message.id === "string" || Number.isSafeInteger(message.id))
      ? message.id
      : null;
  const valid =
    message?.jsonrpc === "2.0" &&
    typeof message.method === "string" &&
    (!hasId || id !== null) &&
    (!("params" in message) || (typeof message.params === "object" && message.params !== null));
  const outcome = valid ? outcomeOf(message) : failure(-32600, "Invalid request");
  if (hasId || !valid) yield envelope(id, outcome);
}

/** The replies to one line or body, and whether they belong in an array. */
function receive(bytes) {
  if (style.has("brittle") && bytes.length > LIMIT) throw new RangeError("The message is too long");
  const text = new TextDecoder("utf-8", { fatal: style.has("brittle") }).decode(bytes);
  let message;
  try {
    message = JSON.parse(text);
  } catch {
    return { replies: [envelope(null, failure(-32700, "Parse error"))], batch: false };
  }
  const batch = Array.isArray(message) && message.length > 0;
  return {
    replies: (batch ? message : [message]).flatMap((each) => [...repliesTo(each)]).reverse(),
    batch,
  };
}

/** Spells every slash with an escape, as PHP does. */
const spell = (value) => JSON.stringify(value).replaceAll("/", "\\/");

async function write(stream, text) {
  const bytes = Buffer.from(text);
  if (!style.has("dribble")) return stream.write(bytes);
  const cut = bytes.findIndex((byte) => byte > 127) + 1;
  stream.write(bytes.subarray(0, cut));
  await sleep(1);
  stream.write(bytes.subarray(cut));
}

async function* linesOf(stream) {
  let rest = "";
  for await (const chunk of stream.setEncoding("latin1")) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    yield lines.map((line) => Buffer.from(line.replace(/\r$/, ""), "latin1"));
  }
}

async function serveStdio() {
  for await (const lines of linesOf(process.stdin)) {
    const answers = lines.map(receive);
    for (const { replies, batch } of style.has("backwards") ? answers.reverse() : answers) {
      if (replies.length === 0 || (batch && style.has("brittle"))) continue;
      if (style.has("chatty"))
        console.error(spell(envelope(replies[0].id, failure(-32603, "Traceback: only a log"))));
      await write(process.stdout, ` \t${spell(batch ? replies : replies[0])} \r\n`);
    }
  }
  if (style.has("lingers")) await sleep(3000);
}

async function serveHttp(request, response) {
  if (style.has("close")) response.setHeader("Connection", "close");
  const startStream = () =>
    response.writeHead(200, { "Content-Type": "text/event-stream" }).flushHeaders();
  if (request.method === "GET" && style.has("sse")) return startStream();
  if (request.method !== "POST") return response.writeHead(405, { Allow: "POST" }).end();
  const { replies, batch } = receive(await buffer(request));
  if (replies.length === 0)
    return response.writeHead(202, { "Content-Type": "application/json" }).end();
  if (style.has("sse")) {
    startStream();
    for (const reply of replies) await write(response, `id: 1\r\ndata: ${spell(reply)}\r\n\r\n`);
    if (style.has("open")) return;
  } else {
    response.writeHead(200, { "Content-Type": "application/json" });
    await write(response, `\r\n${spell(batch ? replies : replies[0])}\n\n`);
  }
  response.end();
}

if (style.has("lingers")) await sleep(250);
if (values.http) {
  const server = createServer((request, response) =>
    serveHttp(request, response).catch(() => response.destroy()),
  );
  server.listen(Number(values.http), "127.0.0.1");
} else {
  await serveStdio();
}
