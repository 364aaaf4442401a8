// Agents that would exhaust a careless tester. Each is judged by a command whose heap is too small to hold the flood.
import { statSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { readReport } from "../../src/index.js";
import { exampleAgent, serve } from "../support/agents.js";
import { scratch } from "../support/paths.js";
import { command, survivors } from "../support/processes.js";

t.jobs = 2;

const node = (script) => `'${process.execPath}' -e '${script}'`;
const INITIALIZED =
  '{"jsonrpc":"2.0","id":1,"result":{"name":"a","capabilities":{},"protocol_version":"1.0"}}';

async function judge(t, ...words) {
  const out = scratch(t);
  const { exitCode, stderr } = await command([...words, "--out", out], {
    env: { NODE_OPTIONS: "--max-old-space-size=200" },
  });
  t.notMatch(stderr, /went wrong|\n +at /);
  t.ok(statSync(join(out, "report.json")).size < 500_000, "records are bounded");
  const { checks, incomplete } = readReport(join(out, "report.json"));
  return { exitCode, text: [incomplete, ...checks.map(({ message }) => message)].join("\n") };
}

function flood(response, piece) {
  const pour = () => {
    while (response.write(piece));
  };
  response.on("drain", pour);
  pour();
}

function trickle(response, piece) {
  const timer = setInterval(() => response.write(piece), 50);
  response.on("close", () => clearInterval(timer));
}

for (const mode of [[], ["fuzz", "--runs", "5"]]) {
  const as = mode.length > 0 ? "when fuzzed" : "in the suite";

  for (const [name, target, text, timeout = "30"] of [
    ["endless stdout", "yes", /more than 20000 lines/],
    ["an endless line", "yes | tr -d '\\n'", /more than 16 MiB/],
    ["binary noise", "cat /dev/urandom", /answer nothing/],
    ["a stderr flood", "yes >&2", /nothing within 1 s/, "1"],
    [
      "JSON nested two million deep",
      node('console.log("[".repeat(2e6) + "]".repeat(2e6)); process.stdin.resume()'),
      /more than 1048576 JSON values/,
    ],
    [
      "a stdin that is never read",
      `echo '${INITIALIZED}'; sleep 60`,
      /nothing within 0.5 s/,
      "0.5",
    ],
  ]) {
    t.test(`${name} fails ${as}`, async (t) => {
      t.match(await judge(t, ...mode, "--target", target, "--timeout", timeout), {
        exitCode: 1,
        text,
      });
    });
  }

  for (const [name, type, pour, text, timeout = "30"] of [
    [
      "an endless body",
      "application/json",
      (to) => flood(to, "x".repeat(65_536)),
      /more than 16 MiB/,
    ],
    [
      "an endless stream",
      "text/event-stream",
      (to) => flood(to, "data: 1\n\n".repeat(500)),
      /20000 events/,
    ],
    ["a trickled body", "application/json", (to) => trickle(to, " "), /its body did not end/, "1"],
  ]) {
    t.test(`${name} fails ${as}`, async (t) => {
      const target = await serve(t, (_, response) =>
        pour(response.writeHead(200, { "Content-Type": type })),
      );
      t.match(await judge(t, ...mode, "--target", target, "--timeout", timeout), {
        exitCode: 1,
        text,
      });
    });
  }

  t.test(`a grandchild that ignores SIGTERM is ended ${as}`, async (t) => {
    const pids = join(scratch(t), "pids");
    const target = `(trap '' TERM; exec sleep 60) >/dev/null 2>&1 & echo $! >> '${pids}'; ${exampleAgent}`;
    t.equal((await judge(t, ...mode, "--target", target, "--only", "reset/*")).exitCode, 0);
    t.same(survivors(pids), []);
  });
}

t.test("an agent that stops reading in a huge message is given up", async (t) => {
  const target = `dd bs=1 count=100000 2>/dev/null | ${exampleAgent} & sleep 60`;
  const words = [
    "--target",
    `exec 3<&0; ${target.replace("dd ", "dd <&3 ")}`,
    "--timeout",
    "3",
    "--runs",
    "0",
  ];
  const { exitCode, text } = await judge(t, ...words, "--only", "limits/huge-message");
  t.match({ exitCode, text }, { exitCode: 1, text: /nothing within/ });
});

const answering = (logs) =>
  node(`const logs = JSON.stringify(${logs}); readline.createInterface(process.stdin).on("line", (line) =>
    console.log(\`{"jsonrpc":"2.0","id":\${JSON.parse(line).id},"result":{"name":"a","capabilities":{},"x":\${logs}}}\`))`);

for (const [name, logs, text] of [
  ["too long", '"x".repeat(17e6)', /more than 16 MiB/],
  ["too intricate", "Array(1_100_000).fill({})", /more than 1048576 JSON values/],
]) {
  t.test(`a reply that is ${name} for this tool makes the run incomplete`, async (t) => {
    t.match(await judge(t, "--target", answering(logs)), { exitCode: 3, text });
  });
}

t.test("replies with 150,000 numbers are judged", async (t) => {
  const target = answering("Array.from({ length: 150_000 }, Math.random)");
  const words = [
    "--target",
    target.replace('"name":', '"status":"done","name":'),
    "--only",
    "step/answers",
  ];
  t.equal((await judge(t, ...words, "--runs", "0")).exitCode, 0);
});
