// `call` and --verbose show what passes between this tool and a target.
import t from "tap";
import { run } from "../../src/index.js";
import { exampleAgent, exampleRuntime, faultAgent, freePort, serve } from "../support/agents.js";
import { nodeCommand, scratch } from "../support/paths.js";
import { command } from "../support/processes.js";

const AGENT = nodeCommand("test/cli/call-agent");
const call = (words, options) => command(["call", "-t", AGENT, ...words], options);
const SECRET = "hunter2hunter2";

t.test(
  "a reply is shown with its tool calls, tokens and time; an error with its text",
  async (t) => {
    const { stdout, exitCode } = await call(["hi", "order 7"]);
    const [, step, error] = stdout.replace(/time +.*/g, "time").split("\n\n");
    t.same(step.split("\n"), [
      "ecp> hi",
      '  tool      lookup {"type":"hi"}',
      "  output    Turn 1.",
      "            hi",
      "  status    done",
      "  usage     12 tokens (10 in, 2 out)",
      "  time",
    ]);
    t.match(error, "  error     -32000: KeyError: '7'");
    t.equal(exitCode, 0);
  },
);

t.test("stdin is one conversation, which only /reset clears", async (t) => {
  const notification = '/raw {"jsonrpc":"2.0","method":"agent/none"}';
  const input = `\uFEFFa\r\n\r\n${notification}\r\n/b\r\n/reset\r\nc\r\n/quit\r\nd`;
  const { stdout, exitCode } = await call([], { input });
  t.same(
    [...stdout.matchAll(/Turn (\d)\.\n +(.*)/g)].map(([, turn, text]) => turn + text),
    ["1a", "2/b", "1c"],
  );
  t.equal(exitCode, 0);
});

t.test("a crash is shown with its rule and stderr, and the next input still goes", async (t) => {
  const { stdout, exitCode } = await call(["crash", "again"]);
  t.match(stdout, /stderr +out of luck\n\nFAIL session\/stays-alive \(core\)[^]*Turn 1\.\n +again/);
  t.equal(exitCode, 1);
});

for (const [name, words, exitCode, shown] of [
  ["a broken rule above the required tier", ["misname"], 0, /^WARN step\//m],
  ["the same rule, when required", ["misname", "--require", "hardened"], 1, /^FAIL step\//m],
  ["output after the last reply", ["chatter"], 1, /^FAIL stdio\/only-replies/m],
  ["a banner on stdout", ["hi", "-t", `echo Ready; ${AGENT}`], 1, /^FAIL stdio\/only-replies/m],
  ["nothing but error replies", ["order 7"], 3, /No step gave a result/],
  ["a raw message that is rightly refused", ["--raw", "{"], 0, /received .*-32700/],
  ["a raw message of two lines", ["--raw", "{\n}"], 2, /one line/],
  ["a missing agent", ["hi", "-t", "no-such-agent"], 3, /command not found/],
  ["a closed port", ["hi", "-t", `http://127.0.0.1:${await freePort()}/ecp`], 3, /refused/],
]) {
  t.test(`${name} gives exit ${exitCode}`, async (t) => {
    t.match(await call(words, { all: true }), { exitCode, all: shown });
  });
}

t.test("over HTTP, call starts the server and judges its responses", async (t) => {
  const { start } = faultAgent("status-success", "http");
  t.match(await command(["call", "--start", start, "hi"]), {
    stdout: /over http[^]*FAIL step\/status \(core\)/,
    exitCode: 1,
  });
});

t.test("secrets are masked, and the agent's text stays text", async (t) => {
  const words = ["--env", `API_KEY=${SECRET}`, "--verbose", `${SECRET}\x1b[2J\n::error::x`];
  const { all } = await call(words, { all: true });
  t.match(all, /to agent: .*\[redacted\]/);
  t.match(all, /tool +lookup {"type":"\[redacted\]/);
  t.notMatch(all, new RegExp(`${SECRET}|\x1b|^\\s*::`, "m"));
});

t.test("the server's words about a login are masked too", async (t) => {
  const url = await serve(t, (request, response) =>
    response.writeHead(401).end(request.headers.authorization),
  );
  const words = ["call", "-t", url, "-H", `Authorization: Bearer ${SECRET}`, "hi"];
  const { all, exitCode } = await command(words, { all: true });
  t.match(all, /wants credentials[^]*\[redacted\]/);
  t.notMatch(all, SECRET);
  t.equal(exitCode, 3);
});

t.test("--verbose prints to stderr, and the cost has the tokens of every step", async (t) => {
  const words = ["-t", AGENT, "--only", "step/repeated", "--runs", "0", "--verbose", "--json"];
  const { stdout, stderr } = await command([...words, "--out", scratch(t)]);
  const { cost } = JSON.parse(stdout);
  t.equal(stderr.match(/^\[[\d.]+ s\] to agent \d+: /gm).length, cost.messages);
  t.equal(stderr.match(/^\[[\d.]+ s\] from agent \d+: /gm).length, cost.messages);
  t.same(cost.tokens, { input: 10 * cost.steps, output: 2 * cost.steps, total: 12 * cost.steps });
});

for (const [name, options] of [
  ["an HTTP agent", { start: `${exampleAgent} --http`, only: ["id/*"] }],
  ["a runtime", { role: "runtime", target: exampleRuntime, only: ["crash/exit"] }],
]) {
  t.test(`verbose tells every message of ${name}, and changes no verdict`, async (t) => {
    const played = async (verbose) => {
      const events = [];
      const onEvent = (event) => events.push(event);
      const { checks, cost } = await run({ ...options, runs: 0, verbose, onEvent });
      const sent = events.filter(({ direction }) => direction === "sent").length;
      return { statuses: checks.map(({ status }) => status), sent, messages: cost.messages };
    };
    const quiet = await played(false);
    const verbose = await played(true);
    t.equal(quiet.sent, 0);
    t.equal(verbose.sent, verbose.messages);
    t.same(verbose.statuses, quiet.statuses);
  });
}
