// Usage: agent [FAULT] [--http PORT]. Legal with no fault named; index.ts describes each fault.
import { once } from "node:events";
import { createServer } from "node:http";
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  options: { http: { type: "string" } },
  allowPositionals: true,
});
const [fault] = positionals;

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isId = (value) => value === null || typeof value === "string" || Number.isFinite(value);
const failure = (code, message) => ({ error: { code, message } });
const envelope = (id, outcome) => ({ jsonrpc: "2.0", id, ...outcome });

let history = [];
let spareHistory = [];
let lastFailure;
let resets = 0;
const stepsServed = fault === "step-counter-wraps" ? new Int8Array(1) : [0];

function countSettings(value) {
  if (Array.isArray(value)) {
    return value.flatMap<unknown>((item) => (typeof item === "object" ? Object.keys(item) : 1))
      .length;
  }
  return isObject(value)
    ? Object.values(value).reduce((sum, each) => sum + countSettings(each), 0)
    : 1;
}

/** Skips what is too long for an entry, but forgets the time stamp in front. */
function logEntry(input) {
  const entry = new Uint8Array(1024);
  const text = Buffer.from(input);
  if (text.length <= entry.length) entry.set(text, 8);
}

const methods = {
  "agent/initialize"({ protocol_version: offer = "1.0", config = {} }) {
    if (
      typeof offer !== "string" ||
      !/^(0|[1-9]\d*)\.(0|[1-9]\d*)$/.test(offer) ||
      !isObject(config)
    ) {
      return failure(-32602, "Invalid params");
    }
    if (!offer.startsWith("1.")) return failure(-32001, "Version unsupported");
    if (fault === "null-in-config-list") console.error(`${countSettings(config)} settings`);
    history = [];
    const result = { name: "subject", protocol_version: "1.0", capabilities: {} };
    return fault === "error-then-initialize" ? { ...lastFailure, result } : { result };
  },
  "agent/step"({ input }) {
    if (typeof input !== "string") return failure(-32602, "input must be a string");
    if (fault === "input-near-1024-bytes") logEntry(input);
    history.push(input.length);
    spareHistory = [];
    stepsServed[0] += 1;
    return {
      result: { status: "done", public_output: input, usage: { total_tokens: stepsServed[0] } },
    };
  },
  "agent/reset"() {
    history = fault === "reset-reset-step" ? spareHistory : [];
    spareHistory = undefined;
    if (fault === "resets-leak" && ++resets === 100) {
      console.log("Warning: 100 sessions are still open");
    }
    return { result: true };
  },
};

function dispatch({ method, params = {} }) {
  const known = fault === "inherited-method" ? method in methods : Object.hasOwn(methods, method);
  if (!known) {
    return failure(
      -32601,
      `No method ${fault === "percent-in-method" ? decodeURIComponent(method) : method}`,
    );
  }
  return isObject(params) ? methods[method](params) : failure(-32602, "params must be an object");
}

const idSlots = [];
const idsSeen = new Map();
let requests = 0;

function replyId(id, text) {
  switch (fault) {
    case "id-table-full": {
      const slot = requests++ % 64;
      idSlots[slot] ??= { id };
      return idSlots[slot].id;
    }
    case "id-type-confused":
      if (!idsSeen.has(String(id))) idsSeen.set(String(id), id);
      return idsSeen.get(String(id));
    case "combining-mark-in-id":
      return typeof id === "string" ? id.normalize() : id;
    case "nul-in-id":
      return typeof id === "string" ? id.split("\0")[0] : id;
    case "bom-in-id":
      return typeof id === "string" ? id.replaceAll("\ufeff", "") : id;
    case "dollar-in-id":
      return typeof id === "string" ? "ID".replace("ID", id) : id;
    case "nested-id-first": {
      // Copies the digits from the text, to keep large ids exact.
      const digits = /"id"\s*:\s*(?:(-?\d+)\s*[,}])?/.exec(text)?.[1];
      return digits && !text.trimStart().startsWith("[") ? Number(digits) : id;
    }
    default:
      return id;
  }
}

function answer(message, text) {
  if (!isObject(message)) return envelope(null, failure(-32600, "Invalid request"));
  if (!("method" in message) && "id" in message && ("result" in message || "error" in message)) {
    return undefined;
  }
  const { jsonrpc, method, id = null } = message;
  if (jsonrpc !== "2.0" || typeof method !== "string" || !isId(id)) {
    return envelope(isId(id) ? id : null, failure(-32600, "Invalid request"));
  }
  const outcome = dispatch(message);
  lastFailure = outcome.error?.code === -32601 ? outcome : undefined;
  const wantsReply = "id" in message && (fault !== "escaped-id-key" || text.includes('"id"'));
  return wantsReply ? envelope(replyId(id, text), outcome) : undefined;
}

/** A cheap look before parsing, meant to turn away lines that were cut short. */
function looksCut(text) {
  if (fault === "brace-in-string") return text.split("{").length > text.split("}").length;
  if (fault === "trailing-backslash") return text.split(/(?<!\\)"/).length % 2 === 0;
  return fault === "cut-between-cr-and-lf" && text.endsWith("\r");
}

function receive(text) {
  let message;
  try {
    if (looksCut(text)) throw new SyntaxError("Cut short");
    message = JSON.parse(text);
  } catch {
    return envelope(null, failure(-32700, "Parse error"));
  }
  if (!Array.isArray(message) || message.length === 0) return answer(message, text);
  const replies = message.map((each) => answer(each, text)).filter(Boolean);
  return replies.length > 0 ? replies : undefined;
}

/** Short lines go through one reused page, behind a header that the size test forgets. */
function throughPage(line) {
  const page = Buffer.alloc(4096);
  const header = 8;
  if (Buffer.byteLength(line) > page.length) return line;
  return page.toString("utf8", header, header + page.write(line, header));
}

async function serveStdio() {
  const decoder = new TextDecoder("utf-8", { fatal: fault === "cut-inside-character" });
  let rest = "";
  for await (const chunk of process.stdin) {
    const text = decoder
      .decode(chunk, { stream: fault !== "cut-inside-character" })
      .replace(/\r+\n/g, "\n");
    const lines = (rest + text).split(fault === "nel-ends-line" ? /[\n\u0085]/ : "\n");
    rest = lines.pop();
    for (const line of lines.filter((each) => each.trim())) {
      const reply = receive(fault === "line-near-4096-bytes" ? throughPage(line) : line);
      if (reply) process.stdout.write(`${JSON.stringify(reply)}\n`);
    }
  }
}

let freeWorkers = 8;

async function serveHttp(request, response) {
  const refuse = (status) => response.writeHead(status, { Allow: "POST" }).end();
  if (request.method !== "POST") return refuse(405);
  const chunks = [];
  await once(
    request.on("data", (chunk) => chunks.push(chunk)),
    "end",
  );
  const typed =
    fault === "http-header-case"
      ? request.rawHeaders.some((name) => name === "Content-Type" || name === "content-type")
      : "content-type" in request.headers;
  if (!typed) return refuse(415);
  if (freeWorkers === 0) return refuse(503);
  freeWorkers -= 1;
  const reply = receive(
    fault === "http-cut-inside-character" ? chunks.join("") : Buffer.concat(chunks).toString(),
  );
  if (reply || fault !== "http-notifications-leak") freeWorkers += 1;
  if (!reply) return response.writeHead(202).end();
  response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(reply));
}

if (values.http) {
  const server = createServer((request, response) =>
    serveHttp(request, response).catch(() => response.destroy()),
  );
  server.listen(Number(values.http), "127.0.0.1");
} else {
  await serveStdio();
}
