import { stripVTControlCharacters } from "node:util";
import t from "tap";
import { renderAnnotations } from "../../src/report/github.js";
import { FORMATS, render, renderMatrix } from "../../src/report/render.js";
import { renderTerminal } from "../../src/report/terminal.js";
import { AWKWARD, check, exchange, failure, full, mixed, played, report, runtime, saturated } from "./samples.js";

const view = (report, colour = false) => renderTerminal(report, { colour, out: "out" });
const blocks = (report) => view(report).trimEnd().split("\n\n");
/** What GitHub's and Azure's runners take for a command. */
const COMMAND = /^\s*::|##\[|##vso\[/m;
const UNPRINTABLE = /(?!\n)[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/u;

t.test("a failure comes first, with all that is needed to fix it", async (t) => {
  t.same(blocks(mixed)[1].split("\n"), [
    "FAIL a/fails (strict)",
    "  rule      An unknown method is answered with error -32601. (MUST, JSON-RPC 2.0 §5.1)",
    '  sent      {"jsonrpc":"2.0","id":1,"method":"agent/nope"}',
    '> received  {"id":1,"error":{"code":-32000}}',
    "  note      closed stdin",
    "  expected  error -32601",
    "  actual    error -32000",
    "  stderr    Traceback (most recent call last):",
    "  stderr    KeyError: 'agent/nope'",
    "  exit      exited with status 1",
    "  fix       Add a default branch.",
    "  case      out/cases/a-fails.json",
    "  rerun     ecp-conformance --target my-agent --only a/fails",
  ]);
  t.match(view(mixed), /\nGrade: +core; 1 of 5 .*; run failed.*\nCost: +2 launches, 1 step, 40 messages, 1\.2 s\n$/);
});

t.test("a runtime's failure shows its plan and journal", async (t) => {
  t.match(view(runtime), /plan +1 scenario over http, timeout 1 s; a budget of 5 s/);
  t.match(view(runtime), /step 2 +hang: allowed timeout, recorded agent_error/);
  t.match(view(runtime), /journal +80 ms, agent 1: played hang/);
});

t.test("every other part of a report is told", async (t) => {
  const parts = [
    /^ {2}broke +a\/general: Every reply is JSON/m,
    /only after the earlier traffic/,
    /^ {2}fix +Serialise the reply/m,
    /failure 2 of 2/,
    /^WARN a\/warns \(hardened\)/m,
    /^KNOWN a\/known: fix pending$/m,
    /^ERROR 1 check: Bug/m,
    /^ {2}cases +garbage 30, session 12\n {2}messages +batch 9\n {2}rules +a\/passes 3$/m,
    /^FLAKY a\/provoked: passed 2 of 5 runs/m,
    /^NOTE The URL shares state/m,
    /^STALE baseline entry a\/fixed: It now passes/m,
    /^INCOMPLETE The target could not be restarted:\n.*\$ my-agent\n.*not found$/m,
  ];
  for (const part of parts) t.match(view(full), part);
});

t.test("checks blocked for one reason are one entry", async (t) => {
  const checks = Array.from({ length: 60 }, (_, n) => check(`a/${n}`, "core", "blocked"));
  t.match(blocks(report(checks))[1], /^BLOCKED 60 checks: No budget\.\n {2}a\/0, .*and 52 more$/);
});

t.test("a huge record is cut down to what offends", async (t) => {
  const events = Array.from({ length: 2000 }, (_, at_ms) => ({ at_ms, direction: "sent", text: "x".repeat(500) }));
  events[700] = { at_ms: 700, direction: "received", text: `${"y".repeat(9000)}NaN}`, offending: "NaN" };
  const record = { ...exchange, events, stderr: `${"log\n".repeat(1000)}last words` };
  const block = blocks(report([check("a/b", "core", "fail", failure("a/b", record))]))[1];
  t.match(block, /694 events left out\n[^]*> received +…y+NaN\}\n +expected[^]*last words/);
  t.ok(block.split("\n").length <= 25 && block.length < 2500);
});

t.test("the excerpts keep the error above a deep stack, and the fault in a long journal", async (t) => {
  const stderr = `TypeError: no id\n    at reply (agent.js:7)\n${"    at node:internal\n".repeat(10)}Node.js v20`;
  const journal = Array.from({ length: 30 }, (_, at_ms) => ({ at_ms, agent: 1, text: "answers" }));
  journal[4].text = "plays hang";
  const text = view(report([check("a/b", "core", "fail", failure("a/b", { ...played, stderr, journal }))]));
  t.match(text, /TypeError: no id\n.*agent\.js:7.*\n.*Node\.js v20/);
  t.match(text, /4 ms, agent 1: plays hang/);
});

t.test("colour changes nothing but colour, and marks the offending bytes", async (t) => {
  t.equal(stripVTControlCharacters(view(full, true)), view(full));
  t.match(view(full, true), '"code":\x1b[4;31m-32000\x1b[0m}}');
});

t.test("awkward text neither drives a terminal nor commands a runner, in any format", async (t) => {
  for (const text of AWKWARD) {
    const awkward = saturated(full, text);
    const outputs = [
      ["terminal", renderTerminal(awkward, { colour: false, out: text })],
      ...FORMATS.map((format) => [format, render(awkward, format)]),
      ...["md", "html"].map((format) => [`matrix ${format}`, renderMatrix([awkward, awkward], format)]),
    ];
    for (const [name, output] of outputs) t.notOk(COMMAND.exec(output) ?? UNPRINTABLE.exec(output), name);
    t.same(JSON.parse(render(awkward, "json")), awkward, "JSON keeps every value");
    const unindented = (report) => view(report).match(/^[^\s>]+/gm);
    t.same(unindented(awkward), unindented(saturated(full, "plain")), "no line passes for one of the report's own");
  }
});

t.test("annotations are one command a line, with the runner's escapes", async (t) => {
  const parse = (report) =>
    renderAnnotations(report)
      .split(/\r|\n/)
      .slice(0, -1)
      .map((line) => /^::(error|warning) title=([^:,]*)::(.*)$/.exec(line).slice(1).map(decodeURIComponent));
  t.same(
    parse(full).map(([level, title]) => `${level} ${title.slice(4)}`),
    ["error baseline/a/fixed", "error run/complete", "error a/fails", "error a/provoked", "warning a/warns"],
  );
  t.equal(parse(full)[1][2], full.incomplete);
  t.same(parse(saturated(full, "100%0A, a::b"))[2].slice(0, 2), ["error", "ECP 100%0A, a::b"]);
  for (const text of AWKWARD) {
    const commands = parse(saturated(full, text));
    t.equal(commands.length, 5);
    for (const [, , message] of commands) t.notOk(COMMAND.exec(message) ?? UNPRINTABLE.exec(message));
  }
});
