// What `analyze` makes of recordings, which are written here entry by entry.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { analyze, UsageError } from "../../src/index.js";
import { inRoot, scratch } from "../support/paths.js";
import { command } from "../support/processes.js";
import { brokenMusts, checkIn, withStatus } from "../support/reports.js";
import { initialize, request, step } from "./support.js";

const SAMPLES = inRoot("test/formats/recordings/1");
const HANDSHAKE = { name: "shop", protocol_version: "1.0", capabilities: {} };
const HEADERS = {
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
};

const sent = (text) => ({ event: "sent", text });
const received = (text, partial) => ({ event: "received", text, partial });
const reply = (id, result = { status: "done" }) =>
  received(JSON.stringify({ jsonrpc: "2.0", id, result }));
const exit = (code) => [{ event: "stdout-closed" }, { event: "exit", code, signal: null }];
const OPENING = [sent(initialize()), reply(1, HANDSHAKE)];
const WAITING = [...OPENING, sent(step(2))];
const WAITING_AGAIN = [...OPENING, sent(step(9)), reply(9), sent(step(2))];
const SIGTERM = { event: "signal", name: "SIGTERM" };
const LEFT = { event: "runtime-left", how: "closed the agent's input" };
const HALF = received('{"jsonrpc":"2.0","id":2,"res', true);

const post = (request, text, status, body, headers = HEADERS) => [
  { ...sent(text), request, head: { method: "POST", path: "/ecp", headers } },
  { event: "response", request, status, content_type: "application/json" },
  { ...body, request },
  { event: "closed", request, by: "agent", body_bytes: body.text.length },
];
const HTTP_OPENING = post(1, initialize(), 200, reply(1, HANDSHAKE));

function folderWith(t, text) {
  const folder = scratch(t);
  writeFileSync(join(folder, "a.jsonl"), text);
  return folder;
}

function textOf(entries) {
  const transport = entries.some(({ head }) => head) ? "http" : "stdio";
  const heading = {
    recording_version: 1,
    intact: true,
    started_at: "",
    target: "agent",
    cwd: "/",
    header_names: [],
  };
  const lines = [
    { ...heading, agent_transport: transport, runtime_transport: transport },
    ...entries.map((entry, index) => ({ at_ms: index, ...entry })),
  ];
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

for (const [what, entries, code, said] of [
  ["the proxy is killed in mid-call", WAITING_AGAIN, 0, /step 2: no reply is recorded/],
  [
    "the runtime stops the agent",
    [...WAITING_AGAIN, SIGTERM, received("Bye"), ...exit(143)],
    0,
    /gave up.*SIGTERM/,
  ],
  ["a kill cuts a line", [...WAITING_AGAIN, SIGTERM, HALF, ...exit(143)], 0, /no newline ends/],
  ["the agent exits at the end of input", [...WAITING_AGAIN, LEFT, ...exit(1)], 0, /gave up/],
  [
    "no step is answered",
    [...WAITING, SIGTERM, ...exit(143)],
    3,
    /No step was answered[^]*gave up/,
  ],
  ["the reply comes too late", [...WAITING, LEFT, reply(2)], 0, /gave up/],
  ["someone kills the agent", [...WAITING, ...exit(137)], 3, /may have killed it/],
  [
    "the agent and the proxy are killed",
    [...WAITING, { event: "stdout-closed" }],
    3,
    /may have killed it/,
  ],
  ["the agent exits between steps", [...WAITING, reply(2), ...exit(0)], 3, /no request in flight/],
  ["the command is not found", [sent(initialize()), ...exit(127)], 3, /command not found/],
  [
    "a message was too large to keep",
    [...WAITING, { event: "gap", why: "too large" }],
    3,
    /line 5: too large/,
  ],
  ["nothing was sent", [], 3, /no message that could be judged/],
  ["nothing was answered", [sent(initialize()), LEFT], 3, /no message that could be judged/],
  [
    "a rate limit answers",
    [...HTTP_OPENING, ...post(2, step(2), 429, received("{}")), ...post(3, step(2), 200, reply(2))],
    0,
    /rate limit/,
  ],
  [
    "a reused connection fails",
    [
      ...HTTP_OPENING,
      post(2, step(2), 0, HALF)[0],
      { event: "closed", request: 2, by: "agent", body_bytes: 0, reused: true, error: "hang up" },
    ],
    3,
    /may not have reached/,
  ],
  [
    "a crash follows bytes that are not UTF-8",
    [...WAITING, reply(2), { event: "sent", base64: "/w==" }, sent(step(3)), ...exit(1)],
    3,
    /may be the cause/,
  ],
  [
    "a gateway answers",
    [...HTTP_OPENING, ...post(2, step(2), 502, received("Bad"))],
    3,
    /may not have reached/,
  ],
  [
    "the runtime's headers are wrong",
    post(1, initialize(), 415, received("No"), {}),
    3,
    /--role runtime/,
  ],
]) {
  t.test(`no violation: ${what}`, async (t) => {
    const report = await analyze(folderWith(t, textOf(entries)));
    t.same([report.exit_code, withStatus(report, "fail")], [code, []]);
    t.match([report.incomplete, ...report.warnings].join("\n"), said);
  });
}

const many = Array.from({ length: 450 }, (_, at) => [sent(step(at + 2)), reply(at + 2)]).flat();

for (const [role, what, entries, id, where] of [
  ["agent", "a crash", [...WAITING, ...exit(1), LEFT], "session/stays-alive", "step 1"],
  ["agent", "a crash in mid-line", [...WAITING, HALF, ...exit(1)], "session/stays-alive", "step 1"],
  [
    "agent",
    "a crash long after an odd message",
    [...OPENING, sent(""), ...many.slice(0, 3), ...exit(1)],
    "session/stays-alive",
    "step 2",
  ],
  ["agent", "a banner", [received("Ready"), ...OPENING], "stdio/only-replies", "agent/initialize"],
  ["agent", "a wrong id", [...WAITING, reply(7), LEFT], "jsonrpc/same-id", "step 1"],
  [
    "agent",
    "two replies",
    [...WAITING, reply(2), reply(2), sent(step(3)), LEFT],
    "jsonrpc/one-reply",
    "step 1",
  ],
  [
    "agent",
    "a late fault",
    [...OPENING, ...many, sent(step(0)), reply(0, {})],
    "step/status",
    "step 451",
  ],
  [
    "agent",
    "a long input",
    [...OPENING, sent(step(2, "é".repeat(40_000))), reply(2, {})],
    "step/status",
    "step 1",
  ],
  [
    "agent",
    "an HTTP 500",
    [...HTTP_OPENING, ...post(2, step(2), 500, received("Oops"))],
    "jsonrpc/reply",
    "step 1",
  ],
  ["runtime", "no initialize", [sent(step(1)), reply(1)], "request/initialize-first", "step 1"],
  [
    "runtime",
    "no input",
    [...OPENING, sent(request(2, "agent/step", { text: "a" }))],
    "request/step-input",
    "a.jsonl",
  ],
  [
    "runtime",
    "steps at once",
    [...WAITING, sent(step(3)), reply(2), reply(3)],
    "request/steps-in-turn",
    "step 2",
  ],
  ["runtime", "no JSON", [...OPENING, sent("hello")], "request/envelope", "a.jsonl"],
  [
    "runtime",
    "a short Accept",
    post(1, initialize(), 200, reply(1, HANDSHAKE), { ...HEADERS, accept: "*/*" }),
    "request/http-accept",
    "scenario 1",
  ],
]) {
  t.test(`the ${role}'s violation: ${what}`, async (t) => {
    const report = await analyze(folderWith(t, textOf(entries)), { role });
    t.same([report.exit_code, brokenMusts(report)], [1, [id]]);
    t.match(checkIn(report, id).where, new RegExp(`${where}$`));
  });
}

t.test("error replies are listed as unsettled, and fail nothing", async (t) => {
  const errorTo = (id) =>
    received(
      JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32000, message: `Busy ${id}` } }),
    );
  const failedSteps = [3, 4].flatMap((id) => [sent(step(id, "Refund A100")), errorTo(id)]);
  const report = await analyze(folderWith(t, textOf([...WAITING, reply(2), ...failedSteps, LEFT])));
  t.same([report.exit_code, withStatus(report, "fail", "blocked", "error")], [0, []]);
  t.match(report.error_replies, {
    length: 1,
    0: { code: -32000, count: 2, input: "Refund A100", outcome: "unsettled" },
  });

  const onlyErrors = await analyze(folderWith(t, textOf([...OPENING, ...failedSteps, LEFT])));
  t.same([onlyErrors.exit_code, withStatus(onlyErrors, "fail")], [3, []]);
  t.match(onlyErrors.error_replies, [{ outcome: "unsettled" }]);
});

t.test("what the traffic did not exercise is skipped, for both roles", async (t) => {
  const folder = folderWith(t, textOf([...WAITING, reply(2), LEFT, ...exit(0)]));
  const statuses = (report, ...ids) => ids.map((id) => checkIn(report, id).status);
  const agent = await analyze(folder);
  t.same(statuses(agent, "step/status", "jsonrpc/parse-error", "step/tool-calls"), [
    "pass",
    "skip",
    "skip",
  ]);
  t.match(agent, {
    mode: "analyze",
    grade: null,
    exit_code: 0,
    label: "shop",
    warnings: { length: 0 },
  });
  const runtime = await analyze(folder, { role: "runtime" });
  t.same(statuses(runtime, "request/envelope", "request/step-input", "request/http-post"), [
    "pass",
    "skip",
    "skip",
  ]);
  t.same(
    [agent, runtime].flatMap((report) => withStatus(report, "blocked", "error")),
    [],
  );
});

t.test("recordings of format 1 open, however they were saved or cut", async (t) => {
  t.same(brokenMusts(await analyze(SAMPLES)), ["jsonrpc/reply", "step/tool-calls"]);
  const text = readFileSync(join(SAMPLES, "stdio.jsonl"), "utf8");
  const resaved = `\ufeff${text.trim().replaceAll("\n", "\r\n")}`;
  t.same(brokenMusts(await analyze(folderWith(t, resaved))), ["step/tool-calls"]);

  const faultAt = text.indexOf("tool_calls");
  for (let length = 0; length < faultAt; length += 97) {
    const report = await analyze(folderWith(t, text.slice(0, length)));
    t.same(withStatus(report, "fail", "error"), [], `cut at ${length}`);
  }
  const damaged = `${text.slice(0, faultAt)}\n${text.slice(faultAt)}`;
  t.match(await analyze(folderWith(t, damaged)), {
    exit_code: 3,
    incomplete: /line \d+: the recording is damaged/,
  });
});

t.test("a newer format, another file and a missing folder are refused", async (t) => {
  for (const [path, message] of [
    [folderWith(t, '{"recording_version":2}\n'), /recording_version 2.*upgrade/],
    [folderWith(t, '{"input":"a"}\n'), /a.jsonl: is not a recording/],
    [join(scratch(t), "absent"), /absent: cannot be read/],
  ])
    t.match(
      await analyze(path).catch((error) => error instanceof UsageError && error.message),
      message,
    );
});

t.test("the command exits by the verdict, and an empty folder is not green", async (t) => {
  const cwd = scratch(t);
  t.match(await command(["analyze", SAMPLES], { cwd }), {
    exitCode: 1,
    stdout: /step\/tool-calls/,
  });
  t.match(await command(["analyze", scratch(t)], { cwd }), {
    exitCode: 3,
    stdout: /holds no recordings/,
  });
  t.match(JSON.parse(readFileSync(join(cwd, "ecp-reports/report.json"), "utf8")), {
    exit_code: 3,
    conformant: false,
  });
});
