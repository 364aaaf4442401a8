// Usage: runtime [FAULT] --manifest M --json-out F --audit-out F --timeout S [--max-duration S].
// Legal with no fault named; index.ts describes each fault.
import { spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { parse } from "yaml";

const flags = ["manifest", "json-out", "audit-out", "timeout", "max-duration"];
const { values, positionals } = parseArgs({
  options: Object.fromEntries(flags.map((name) => [name, { type: "string" }])),
  allowPositionals: true,
});
const [fault] = positionals;
const timeout = Number(values.timeout ?? process.env.ECP_RPC_TIMEOUT ?? 30);
const budget = Number(values["max-duration"] ?? process.env.ECP_MAX_DURATION) || null;
const source = readFileSync(values.manifest);
const manifest = parse(source.toString());
const deadline = performance.now() + (budget ?? Infinity) * 1000;
const http =
  /^https?:\/\//.test(manifest.target) && (await import(`node:${manifest.target.split(":")[0]}`));

const COUNTS = ["input_tokens", "output_tokens", "total_tokens"];
const TEXTS = ["public_output", "evaluation_context", "private_thought", "logs"];
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isName = (value) => typeof value === "string" && value !== "";
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

class Breach extends Error {
  reason: string;

  constructor(reason, message) {
    super(message);
    this.reason = reason;
  }
}

function demand(condition, rule) {
  if (!condition) throw new Breach("protocol_error", rule);
}

/** Short lines go through one page, behind a header that the size test forgets. */
function throughPage(line) {
  const page = Buffer.alloc(4096);
  const header = 64;
  if (Buffer.byteLength(line) > page.length) return line;
  return page.toString("utf8", header, header + page.write(line, header));
}

async function* linesOf(stream, sse) {
  const decoder = new TextDecoder();
  const stdioLineEnd = fault === "nel-ends-line" ? /[\n\u0085]/ : "\n";
  const lineEnd = sse ? /\r\n|\r|\n/ : stdioLineEnd;
  let rest = "";
  let afterCr = false;
  for await (const chunk of stream) {
    let text = decoder.decode(chunk, { stream: fault !== "cut-inside-character" });
    if (afterCr && fault !== "sse-cut-between-cr-and-lf") text = text.replace(/^\n/, "");
    afterCr = sse && text.endsWith("\r");
    const lines = text.split(lineEnd);
    lines[0] = rest + lines[0];
    rest = lines.pop();
    demand(rest.length < 2 ** 25, "The line is too long");
    yield* fault === "line-near-4096-bytes" ? lines.map(throughPage) : lines;
  }
}

function openStdio() {
  const child = spawn(manifest.target, {
    shell: true,
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  // A failed start or write shows as the end of the output, or as a timeout.
  for (const emitter of [child, child.stdin]) emitter.on("error", () => undefined);
  const lines = linesOf(child.stdout, false);
  return {
    async *exchange(request) {
      child.stdin.write(`${request}\n`);
      for (let line = await lines.next(); !line.done; line = await lines.next()) yield line.value;
    },
    close() {
      child.stdout.destroy();
      try {
        process.kill(-child.pid, "SIGKILL");
      } catch {
        // It has gone already.
      }
    },
  };
}

function openHttp() {
  const headers = {
    "Content-Type": "application/json",
    Accept: "application/json, text/event-stream",
  };
  let post;
  return {
    async *exchange(request) {
      post = http.request(manifest.target, { method: "POST", headers, agent: false });
      const response = await new Promise<IncomingMessage>((resolve, reject) =>
        post.on("response", resolve).on("error", reject).end(request),
      );
      if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode}`);
      const type = response.headers["content-type"] ?? "";
      if (!type.toLowerCase().startsWith("text/event-stream")) {
        return yield Buffer.concat(await response.toArray()).toString();
      }
      let data = [];
      for await (const line of linesOf(response, true)) {
        if (/^data(:|$)/.test(line)) data.push(line.slice(5));
        if (line !== "" || data.length === 0) continue;
        yield data.join("\n");
        data = [];
      }
    },
    close: () => post?.destroy(),
  };
}

async function replyAmong(messages, id) {
  for await (const text of messages) {
    let reply;
    try {
      reply = JSON.parse(text);
    } catch {
      continue;
    }
    if (reply?.id === id || (reply?.id === null && reply.error)) return reply;
  }
  throw new Error("The stream ended with no reply");
}

let lastId = 0;
let timedOut = false;

async function call(link, method, params) {
  const id = ++lastId;
  const request =
    fault === "dollar-in-input"
      ? `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":PARAMS}`.replace(
          "PARAMS",
          JSON.stringify(params),
        )
      : JSON.stringify({ jsonrpc: "2.0", id, method, params });
  if (fault !== "timeout-then-crash") timedOut = false;
  let timer;
  const reply = await new Promise<Awaited<ReturnType<typeof replyAmong>>>((resolve, reject) => {
    timer = setTimeout(() => {
      timedOut = true;
      reject(new Error("No reply in time"));
    }, timeout * 1000);
    replyAmong(link.exchange(request), id).then(resolve, reject);
  })
    .catch((error) => {
      throw error instanceof Breach
        ? error
        : new Breach(timedOut ? "timeout" : "transport_error", error.message);
    })
    .finally(() => clearTimeout(timer));
  demand(
    reply.jsonrpc === "2.0" && "result" in reply !== "error" in reply,
    "The envelope is malformed",
  );
  if ("result" in reply) return reply.result;
  const message = reply.error?.message;
  demand(
    Number.isInteger(reply.error?.code) && typeof message === "string",
    "The error is malformed",
  );
  throw new Breach(
    "agent_error",
    fault === "percent-in-error" ? decodeURIComponent(message) : message,
  );
}

let agent = {};
let warned = false;

async function initialize(link) {
  const result = await call(link, "agent/initialize", { protocol_version: "1.0", config: {} });
  demand(
    isName(result?.name) && isObject(result.capabilities),
    "name and capabilities are required",
  );
  const version = result.protocol_version;
  const legacy = version === undefined;
  demand(
    legacy || (typeof version === "string" && /^1\.(0|[1-9]\d*)$/.test(version)),
    "Version unsupported",
  );
  if (legacy && !warned) {
    console.error("warning: no protocol_version, so this is a legacy 0.1 agent");
  }
  warned ||= legacy;
  agent = { name: result.name, protocol_version: legacy ? "0.1" : "1.0" };
}

function validate(result) {
  demand(["done", "paused"].includes(result?.status), "status must be done or paused");
  for (const name of TEXTS) {
    demand(typeof (result[name] ?? "") === "string", `${name} must be text`);
  }
  const tools = result.tool_calls ?? [];
  const usage = result.usage ?? {};
  const isTool = (tool) =>
    isName(tool?.name) && (tool.arguments === undefined || isObject(tool.arguments));
  const isCount = (count) =>
    Number.isInteger(count) && count >= 0 && (fault !== "count-over-int32" || count < 2 ** 31);
  demand(Array.isArray(tools) && tools.every(isTool), "tool_calls is malformed");
  demand(
    isObject(usage) && COUNTS.every((name) => isCount(usage[name] ?? 0)),
    "usage is malformed",
  );
}

function grade(graders, result) {
  let negate = false;
  return graders.map(({ type, field = "public_output", condition, value, pattern, ...tool }) => {
    if (type === "tool_usage") {
      const wanted = Object.entries(tool.arguments ?? {}).filter(
        ([, each]) => each || fault !== "falsy-argument",
      );
      const isCalled = (result.tool_calls ?? []).some(
        ({ name, arguments: given = {} }) =>
          name === (tool.tool_name ?? name) &&
          wanted.every(([key, each]) => isDeepStrictEqual(given[key], each)),
      );
      return isCalled !== (condition === "not_called");
    }
    if (type !== "text_match") return false;
    const alias =
      field === "public_output" ? "" : (result.evaluation_context ?? result.private_thought);
    const given = result[field] ?? alias ?? "";
    const text =
      fault === "ligature-in-output"
        ? given.replace(/[\ufb00-\ufb06]/g, (each) => each.normalize("NFKC"))
        : given;
    if (condition !== "regex" || fault !== "negation-leaks-to-regex") {
      negate = condition === "does_not_contain";
    }
    if (condition === "regex") return new RegExp(pattern).test(text) !== negate;
    return (condition === "equals" ? text === value : text.includes(value)) !== negate;
  });
}

/** Shortens a long output to its two ends. */
function preview(text) {
  if (text.length <= 1000) return text;
  const omitted = text.length - (fault === "output-near-1000-characters" ? 1100 : 1000);
  return `${text.slice(0, 500)}${".".repeat(Math.min(3, omitted))}${text.slice(-500)}`;
}

let freeSlots = 11;

function takeSlot() {
  if (freeSlots === 0) throw new Breach("transport_error", "No free slot");
  if (fault === "twelfth-scenario") freeSlots -= 1;
}

async function runScenario({ name, steps: planned }) {
  const steps = [];
  let link;
  let failedAt;
  let previous;
  let reason = "ok";
  for (const [offset, { input, graders }] of planned.entries()) {
    const step = {
      index: offset + 1,
      status: "skipped",
      exit_reason: "skipped",
      duration_ms: 0,
      usage: null,
    };
    steps.push(Object.assign(step, { checks_passed: 0, checks_total: 1 }));
    const position = fault === "tenth-step-not-skipped" ? String(step.index) : step.index;
    if (failedAt !== undefined && position > failedAt) continue;
    let began;
    try {
      if (!link && performance.now() < deadline) {
        takeSlot();
        link = http ? openHttp() : openStdio();
        await initialize(link);
      }
      if (performance.now() >= deadline) {
        throw new Breach("max_duration_exceeded", "The budget is spent");
      }
      began = performance.now();
      const result = await call(link, "agent/step", { input });
      validate(result);
      if (fault === "stale-tool-calls" && result.tool_calls?.length === 0) {
        result.tool_calls = previous?.tool_calls;
      }
      previous = result;
      const verdicts = grade(graders ?? [], result);
      Object.assign(step, {
        status: "ok",
        exit_reason: "ok",
        output: preview(result.public_output ?? ""),
      });
      Object.assign(step, {
        checks_passed: verdicts.filter(Boolean).length,
        checks_total: verdicts.length,
      });
      const counts = COUNTS.filter((each) => Number.isInteger(result.usage?.[each]));
      if (counts.length > 0) {
        step.usage = Object.fromEntries(counts.map((each) => [each, result.usage[each]]));
      }
    } catch (error) {
      if (!(error instanceof Breach)) throw error;
      const cannotResume = previous?.status === "paused" && error.reason === "agent_error";
      if (fault === "error-after-pause" && cannotResume) error.reason = "protocol_error";
      Object.assign(step, { status: "failed", exit_reason: error.reason, error: error.message });
      failedAt = position;
      reason = error.reason;
    }
    if (began) step.duration_ms = performance.now() - began;
  }
  link?.close();
  return { name, status: reason === "ok" ? "ok" : "failed", exit_reason: reason, steps };
}

const scenarios = [];
for (const scenario of manifest.scenarios) scenarios.push(await runScenario(scenario));

const steps = scenarios.flatMap((scenario) => scenario.steps);
const totalOf = (name) => sum(steps.map((step) => step[name]));
const passed = totalOf("checks_passed");
const total = totalOf("checks_total");
const reasons = scenarios
  .map((scenario) => scenario.exit_reason)
  .filter((reason) => reason !== "ok");
const usages = steps.map((step) => step.usage).filter(Boolean);
const digest = `sha256:${createHash("sha256").update(source).digest("hex")}`;
const audit = {
  audit_version: "1",
  run_id: randomUUID(),
  exit_reason: reasons.includes("max_duration_exceeded")
    ? "max_duration_exceeded"
    : (reasons[0] ?? "ok"),
  runtime: { name: "subject" },
  manifest: { path: values.manifest, name: manifest.name, digest, target: manifest.target },
  agent,
  limits: { rpc_timeout_s: timeout, max_duration_s: budget },
  totals: {
    scenarios: scenarios.length,
    steps_planned: steps.length,
    steps_executed: steps.filter((step) => step.duration_ms > 0).length,
    steps_failed: steps.filter((step) => step.status === "failed").length,
    steps_skipped: steps.filter((step) => step.status === "skipped").length,
    checks_passed: passed,
    checks_failed: total - passed,
    checks_total: total,
  },
  latency: { total_ms: totalOf("duration_ms") },
  usage: usages.length
    ? Object.fromEntries(COUNTS.map((name) => [name, sum(usages.map((usage) => usage[name] ?? 0))]))
    : null,
  scenarios,
};
const report = {
  manifest: values.manifest,
  passed,
  total,
  failed: total - passed,
  scenarios,
  audit,
};
writeFileSync(values["json-out"], JSON.stringify({ ...report, exit_reason: audit.exit_reason }));
if (values["audit-out"]) writeFileSync(values["audit-out"], JSON.stringify(audit));
process.exit(passed === total ? 0 : 2);
