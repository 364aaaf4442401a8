// Faulty runtimes, each the example runtime with a few words changed, and the checks that must catch them.
const mutant = (name, caughtBy, ...edits) => ({ name, caughtBy: caughtBy.split(" "), edits });

const SEND = 'JSON.stringify({ jsonrpc: "2.0", id, method, params })';
const STEP = 'await client.call("agent/step", { input: step.input })';
const RECORD = "records.push(unansweredStep(step, asFailure(error), millisecondsSince(startedMs)));";
const ADD_CHECK = "checks: [check(";
const SAVE = "save(options.reportPath, report);";
const TIMER = "const timer = setTimeout(";
const NEXT_LINE = "const line = await lines.next();";
const SSE = 'mediaType === "text/event-stream"';

const sending = (input) => ["run", STEP, `await client.call("agent/step", { input: ${input} })`];
/** Runs the code where a failure is recorded; `error` is the failure, and throwing it aborts the run. */
const onFailure = (code) => ["run", RECORD, `${code}\n${RECORD}`];
const abortingOn = (test) => onFailure(`if (${test}) throw error;`);
const recording = (test, reason) => onFailure(`if (${test}) error = new Failure("${reason}", "");`);
const refusing = (test) => ["results", "const { status, tool", `demand(!(${test}), "", 0);\nconst { status, tool`];
const unchecked = (rule) => ["results", rule, rule.replace("demand(", "demand(true || ")];
const beforeSaving = (code) => ["main", SAVE, `${code}\n${SAVE}`];
const onReply = (code) => [
  "client",
  "const message = parseMessage(text);",
  `${code}\nconst message = parseMessage(text);`,
];
const timingOutAfter = (seconds) => ["client", "seconds * 1000", `(${seconds}) * 1000`];
const idleTimer = [
  ["client", TIMER, "const timer = globalThis.timer = setTimeout("],
  ["stdio", "    for (const [index, piece]", "globalThis.timer.refresh();\nfor (const [index, piece]"],
  [
    "http",
    "for await (const bytes of response) yield",
    "for await (const bytes of response) globalThis.timer.refresh(), yield",
  ],
];
const sharedAgent = (test) => [
  ["run", "let client: Client | undefined;", "let client = globalThis.kept;"],
  ["run", "await client?.close();", `globalThis.kept = ${test} ? client : await client?.close();`],
  ["main", "process.exitCode = report.failed > 0 ? 2 : 0;", "process.exit();"],
];

/** These wait until a fault agent gives in, so they are best started first. */
export const slowMutants = [
  mutant("has no timeout", "timeout/hang handshake/hang", timingOutAfter(999)),
  mutant("times out only when idle", "timeout/trickled-output timeout/trickled-response", ...idleTimer),
  mutant(
    "writes before it starts the clock",
    "timeout/unread-input",
    ["client", `transport.send(${SEND});`, `await transport.send(${SEND});`],
    ["client", "    call(method, params) {", "async call(method, params) {"],
    [
      "stdio",
      "child.stdin.write(`${request}\\n`);",
      "return new Promise((done) => child.stdin.write(`${request}\\n`, done));",
    ],
  ),
  mutant(
    "waits for its agent to leave",
    "timeout/outlives-input crash/child-holds-pipes process/ignores-sigterm",
    ["stdio", 'child.on("exit", killGroup);', 'const closed = new Promise((done) => child.on("close", done));'],
    ["stdio", "child.stdin.end();", "child.stdin.end(); await closed;"],
  ),
  mutant(
    "waits for the end of an event stream",
    "sse/left-open",
    [
      "client",
      "if (!isNotification) return",
      "if (!isNotification && transport.drain) await transport.drain();\nif (!isNotification) return",
    ],
    ["client", TIMER, "const timer = globalThis.timer = setTimeout("],
    ["http", "    close() {", "async drain() { clearTimeout(globalThis.timer); await messages.next(); },\nclose() {"],
  ),
  mutant("doubles the timeout", "timeout/late-reply", timingOutAfter("2.5 * seconds")),
  mutant("halves the timeout", "timeout/not-early", timingOutAfter("seconds / 2")),
  mutant("ignores the budget", "budget/stops-steps", ["run", "budget !== null &&", "false &&"]),
  mutant("leaves agents running", "process/no-orphans", ["stdio", 'process.kill(-child.pid, "SIGKILL")', "0"]),
  mutant("never reads stderr", "process/drains-stderr", [
    "stdio",
    'child.stderr.setEncoding("utf8").on("data"',
    'child.on("never"',
  ]),
  mutant("parses events only at the end", "sse/stops-at-reply", [
    "http",
    "    yield* events.splice(0);\n  }",
    "}\nyield* events;",
  ]),
];

const requests = [
  mutant("ends its input with a word", "request/envelope", [
    "stdio",
    "child.stdin.end();",
    'child.stdin.end("bye\\n");',
  ]),
  mutant("does not initialize", "request/initialize-first", ["run", "await initialize(run, client);", ""]),
  mutant("offers a number", "request/initialize-params", [
    "run",
    "protocol_version: OFFERED_VERSION",
    "protocol_version: 1",
  ]),
  mutant("offers no version", "negotiation/offers-version", ["run", "protocol_version: OFFERED_VERSION,", ""]),
  mutant("adds a line end to the input", "request/step-input", sending('step.input + "\\n"')),
  mutant("sends each step twice", "request/steps-in-turn", ["run", STEP, `(${STEP}, ${STEP})`]),
  mutant("has careless headers", "request/http-post request/http-accept", [
    "http",
    '"application/json", Accept: "application/json, text/event-stream"',
    '"text/plain", Accept: "*/*"',
  ]),
  mutant("trims and cuts inputs", "request/any-text request/large-input", sending("step.input.trim().slice(0, 65536)")),
  mutant("has one id", "request/unique-ids noise/stale-reply", ["client", "++lastId", "1"]),
  mutant("retries", "request/no-retry", ["run", STEP, `${STEP}.catch(async () => ${STEP})`]),
  mutant("takes a URL for a command", "run/http-target", [
    "client",
    "const transport = isUrl ?",
    "const transport = false ?",
  ]),
];

const handshakes = [
  mutant(
    "ignores the reply to initialize",
    "handshake/error handshake/invalid-result handshake/any-reply negotiation/other-major negotiation/malformed-version",
    ["run", "await initialize(run, client);", "await initialize(run, client).catch(() => {});"],
  ),
  mutant(
    "aborts when an agent does not start",
    "handshake/crash crash/cannot-start endpoint/refused",
    abortingOn("!run.agent"),
  ),
  mutant("is picky about the agent", "handshake/any-capabilities negotiation/legacy-agent negotiation/higher-minor", [
    "results",
    "return { name, capabilities,",
    'demand(result.protocol_version === "1.0" && Object.values(capabilities).every(isObject), "", 0);\nreturn { name, capabilities,',
  ]),
  mutant("does not warn", "negotiation/legacy-warning", ["run", "!run.warnedOfLegacy", "false"]),
];

const failures = [
  mutant(
    "blames the agent for the transport",
    "crash/exit crash/any-death crash/between-steps crash/closed-pipe endpoint/error-status endpoint/no-reply endpoint/dropped-connection",
    recording("/transport|timeout/.test(asFailure(error).reason)", "agent_error"),
  ),
  mutant("has no agent_error", "error/reply", recording('error.reason === "agent_error"', "protocol_error")),
  mutant("classifies by the message", "error/any-code", recording("/timed out/.test(error.message)", "timeout")),
  mutant("prefers the result to the error", "error/malformed", [
    "client",
    "hasResult === hasError",
    "!hasResult && !hasError",
  ]),
  mutant("takes any status", "result/status", unchecked('demand(status === "done"')),
  mutant(
    "takes any text and count",
    "result/types result/values",
    unchecked("demand(isText("),
    unchecked("demand(isCount("),
  ),
  mutant("aborts on a null count", "result/borderline", [
    "audit",
    "step.usage?.[field] ?? []",
    "step.usage && field in step.usage ? step.usage[field].valueOf() : []",
  ]),
  mutant(
    "does not look at the envelope",
    "envelope/malformed envelope/wrong-id",
    ["client", 'reply.jsonrpc !== "2.0"', "false"],
    ["client", "reply.id !== id &&", "false &&"],
  ),
  mutant(
    "aborts on what is not JSON",
    "envelope/not-a-reply noise/before-reply noise/unreadable",
    abortingOn("/not JSON/.test(error.message)"),
  ),
  mutant("aborts on extremes", "noise/extreme-size", abortingOn("/too deeply|too long/.test(error.message)")),
  mutant(
    "takes a stray id for a crash",
    "noise/duplicate-reply",
    recording("/id is/.test(error.message)", "transport_error"),
  ),
  mutant("fails on stderr", "noise/stderr-logs noise/stderr-flood", [
    "stdio",
    NEXT_LINE,
    `${NEXT_LINE}\nawait sleep(50);\nif (stderrTail) throw new Failure("agent_error", "");`,
  ]),
];

const legalReplies = [
  mutant("wants the exact media type", "endpoint/any-json-response", ["http", '?.split(";")[0]', ""]),
  mutant("wants the media type in lower case", "endpoint/media-type-case", [
    "http",
    ".trim().toLowerCase()",
    ".trim()",
  ]),
  mutant("knows no SSE", "sse/reply", ["http", SSE, "false"]),
  mutant(
    "reads SSE by guesswork",
    "sse/line-ends sse/bom sse/unicode-line-separators",
    [
      "http",
      'rest.replace(/\\r\\n?/g, "\\n")',
      'rest.replace(/\\r/g, "").replace("\\u2028", "\\n").replace("\\uFEFF", "?")',
    ],
    ["http", "new TextDecoder()", 'new TextDecoder("utf-8", { ignoreBOM: true })'],
  ),
  mutant(
    "is picky about results",
    "accept/paused accept/optional-members accept/extra-members accept/large-counts",
    refusing(
      'result.status === "paused" || result.logs === null || "id" in result || result.usage?.input_tokens > 2 ** 32',
    ),
  ),
  mutant(
    "reads Latin-1 into a fixed buffer",
    "accept/any-text accept/large-reply",
    ["stdio", 'stdout.setEncoding("utf8")', 'stdout.setEncoding("latin1")'],
    ["stdio", "line.length > MAX_MESSAGE_LENGTH", "line.length > 65536"],
  ),
  mutant("decodes each read alone", "accept/split-writes", ["http", "{ stream: true }", "{}"]),
  mutant(
    "looks at the first character",
    "accept/json-spelling",
    onReply('if (text[0] !== "{") throw new Failure("protocol_error", "");'),
  ),
];

const runs = [
  mutant("stops at a failed grader", "run/healthy-steps", [
    "run",
    "    } catch (error) {",
    "broken = records.at(-1).checks.some((check) => !check.passed);\n} catch (error) {",
  ]),
  mutant(
    "reports only success",
    "run/report-written degrade/no-abort",
    beforeSaving("if (report.failed) process.exit(2);"),
  ),
  mutant("keeps a healthy agent", "run/fresh-agent", ...sharedAgent("!broken")),
  mutant("keeps a failed agent", "degrade/fresh-agent", ...sharedAgent("broken")),
  mutant("starts an agent for each step", "run/one-agent-per-scenario", [
    "run",
    "if (client === undefined) {",
    "{ await client?.close();",
  ]),
  mutant(
    "remembers its first failure",
    "run/many-faults",
    onFailure("if (!broken) error = globalThis.first ??= error;"),
  ),
  mutant("stops at the hundredth step", "run/long", ["run", "of scenario.steps", "of scenario.steps.slice(0, 100)"]),
  mutant("makes file names of scenario names", "run/any-manifest", [
    "run",
    "let broken = false;",
    'let broken = scenario.name.includes("/");',
  ]),
  mutant("calls a failed step skipped", "degrade/step-failed", [
    "records",
    'neverRan ? "skipped" : "failed"',
    '"skipped"',
  ]),
  mutant("goes on after a failure", "degrade/rest-not-sent", ["run", "broken = true;", ""]),
  mutant("leaves skipped steps out", "degrade/rest-skipped", ["run", "broken = true;", "break;"]),
  mutant("skips later scenarios", "degrade/next-scenario", [
    "run",
    "let broken = false;",
    'let broken = run.scenarios.some(({ status }) => status !== "ok");',
  ]),
  mutant("adds no check for a failed step", "degrade/failed-check", [
    "records",
    ADD_CHECK,
    `checks: !neverRan ? [] : [check(`,
  ]),
  mutant("adds no check for a skipped step", "degrade/skipped-check", [
    "records",
    ADD_CHECK,
    `checks: neverRan ? [] : [check(`,
  ]),
  mutant("passes the steps of an agent that never started", "degrade/unstarted-scenario", [
    "records",
    'neverRan ? "skipped" : "failed"',
    'neverRan ? "ok" : "failed"',
  ]),
  mutant(
    "takes a spent budget for a crash",
    "budget/steps-recorded budget/run-recorded",
    recording('error.reason === "max_duration_exceeded"', "transport_error"),
  ),
  mutant("reads the budget as milliseconds", "budget/not-early", ["run", ">= budget * 1000", ">= budget"]),
  mutant("keeps the first exit reason", "budget/with-faults", ["records", "return outOfTime ?", "return false ?"]),
];

const graders = [
  mutant("ignores case", "grader/contains grader/equals grader/does-not-contain grader/regex", [
    "graders",
    '  if (condition === "contains")',
    '[text, expected] = [text.toLowerCase(), expected.toLowerCase()];\nif (condition === "contains")',
  ]),
  mutant("reads only public_output", "grader/field", [
    "graders",
    "textOf(field, result) ??",
    "result.public_output ??",
  ]),
  mutant("matches part of a tool's name", "grader/tool-name", [
    "graders",
    "call.name === name",
    "call.name.startsWith(name)",
  ]),
  mutant("wants any one argument", "grader/tool-arguments", [
    "graders",
    "Object.entries(wanted).every(",
    "!grader.arguments || Object.entries(wanted).some(",
  ]),
  mutant("runs only the first grader", "grader/each-counts", [
    "records",
    "step.graders.map(",
    "step.graders.slice(0, 1).map(",
  ]),
  mutant("knows no alias", "grader/alias", [
    "graders",
    '"private_thought") return contextOf(result)',
    '"private_thought") return result[field]',
  ]),
  mutant(
    "compares loosely",
    "grader/any-text grader/any-arguments",
    ["graders", "text === expected", "text.trim() === expected.trim()"],
    ["graders", "isDeepStrictEqual(call.arguments?.[key], value)", "call.arguments?.[key] == value"],
  ),
  mutant("drops a dataset's last row", "dataset/csv dataset/jsonl", [
    "dataset",
    "parseJsonl(text)).map(",
    "parseJsonl(text)).slice(0, -1).map(",
  ]),
];

const records = [
  mutant("names no manifest", "report/schema", beforeSaving("delete report.manifest;")),
  mutant("counts steps", "report/totals", beforeSaving("report.total = audit.totals.steps_planned;")),
  mutant(
    "lists a scenario twice",
    "report/nothing-invented",
    beforeSaving("report.scenarios.push(report.scenarios[0]);"),
  ),
  mutant("calls every scenario ok", "report/scenario-reason", [
    "records",
    "const reason = firstFailure(steps);",
    'const reason = "ok";',
  ]),
  mutant("takes the last scenario's exit reason", "report/run-reason", [
    "records",
    ": firstFailure(scenarios)",
    ": scenarios.at(-1).exit_reason",
  ]),
  mutant("shows the input as the output", "report/output", [
    "records",
    "output: result.public_output ?? null",
    "output: step.input",
  ]),
  mutant("writes NaN", "report/strict-json", [
    "main",
    "JSON.stringify(value)}",
    'JSON.stringify(value).replace("{", \'{"x": NaN,\')}',
  ]),
  mutant("always exits with 0", "process/exit-status", ["main", "report.failed > 0 ? 2 : 0", "0"]),
  mutant("audits only clean runs", "audit/written", [
    "main",
    "save(options.auditPath",
    "if (!report.failed) save(options.auditPath",
  ]),
  mutant(
    "misdescribes the run",
    "audit/schema audit/run-id audit/digest audit/manifest audit/agent audit/limits audit/timestamps",
    beforeSaving(`
      audit.audit_version = 1;
      audit.run_id = audit.manifest.digest;
      audit.manifest.digest = audit.manifest.digest.slice("sha256:".length);
      audit.manifest.target = audit.manifest.name;
      audit.limits.rpc_timeout_s *= 1000;
      audit.finished_at = new Date(0).toISOString();`),
    ["results", "Math.min(MINOR, Number(match[2]))", "match[2]"],
  ),
  mutant(
    "adds up wrongly",
    "audit/steps audit/totals audit/usage-sums audit/usage-null audit/latency",
    ["audit", "position + 1", "position"],
    ["audit", "steps_executed: executed.length", "steps_executed: steps.length"],
    ["audit", "sums[field] = sum(counts)", "sums[field] = counts.at(-1)"],
    ["audit", "? sums : null", "? sums : { input_tokens: 0 }"],
    ["audit", "latencyOf(executed)", "latencyOf(executed.slice(0, 1))"],
  ),
  mutant(
    "tells two stories",
    "audit/matches-report",
    beforeSaving('for (const { steps } of report.scenarios) for (const step of steps) step.status = "ok";'),
  ),
];

export const quickMutants = [...requests, ...handshakes, ...failures, ...legalReplies, ...runs, ...graders, ...records];
