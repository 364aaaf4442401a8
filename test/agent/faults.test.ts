import pLimit from "p-limit";
import t from "tap";
import { faultNamed } from "../../fault-agents/catalogue/index.js";
import { messages } from "../../src/agent/case/messages.js";
import { unplayed } from "../../src/agent/record/build.js";
import { scriptOf } from "../../src/agent/script.js";
import { run } from "../../src/index.js";
import { TRANSPORTS } from "../../src/protocol/ecp.js";
import { rank } from "../../src/report/tiers.js";
import { agentChecks } from "../../suites/agent/index.js";
import { faultAgent, plumbing } from "../support/agents.js";
import { nodeCommand } from "../support/paths.js";
import { withStatus } from "../support/reports.js";
import { PLANTED } from "./planted/index.js";
import { ROWS } from "./planted/rows.js";
import { statefulAgents } from "./planted/shop.js";

const planted = [
  ...Object.entries(PLANTED).flatMap(([breaks, names]) =>
    names.map((name) => ({ name, breaks, reach: faultAgent(name, faultNamed(name).transport) })),
  ),
  ...[
    ["one-message-per-read", "session/pipelining", "target"],
    ["decodes-each-read", "session/split-writes", "target"],
    ["drops-pending-replies", "stdio/replies-before-exit", "target"],
    ["needs-initialize-first", "session/before-initialize", "target"],
    ["listens-everywhere", "http/loopback-only", "start"],
    ["old-server", "http/chunked-body-old-server", "start"],
    ["responses-by-id", "http/concurrent-clients", "start"],
    ["input-in-a-global", "http/concurrent-clients", "start"],
    ["body-kept-on-the-socket", "http/connection-reuse", "start"],
    ["refusal-leaves-body", "http/reuse-after-refusal", "start"],
    ["stream-in-the-queue", "http/open-stream", "start"],
    ["reads-in-the-queue", "http/slow-client", "start"],
    ["always-compresses", "http/identity-encoding", "start"],
    ["compresses-long-replies", "http/identity-encoding", "start"],
    ["dies-of-hang-up", "http/client-hangs-up", "start"],
    ["exits-when-idle", "session/idle", "target", { idle: 1.5 }],
  ].map(([name, breaks, flag, options]) => ({
    name,
    breaks,
    reach: { [flag]: plumbing(name), ...options },
  })),
  ...statefulAgents,
  ...ROWS.map(([breaks], row) => {
    const command = nodeCommand("test/agent/planted/agent", String(row));
    const isHttp = agentChecks.find(({ id }) => id === breaks).transport === "http";
    return {
      name: `row ${row}, for ${breaks}`,
      breaks,
      reach: isHttp ? { start: `${command} --http` } : { target: command },
    };
  }),
];

t.same(
  agentChecks.map(({ id }) => id).filter((id) => !planted.some(({ breaks }) => breaks === id)),
  [],
  "every check has a faulty agent",
);

t.test("each faulty agent is caught by its check", async (t) => {
  const playable = planted.filter(
    ({ name }) => name !== "listens-everywhere" || process.platform === "linux",
  );
  await pLimit(4).map(playable, async ({ name, breaks, reach }) => {
    const { checks } = await run({ ...reach, only: [breaks], runs: 0, timeout: 5 });
    t.match(checks, [{ id: breaks, status: "fail", expected: /\S/, actual: /\S/ }], name);
  });
});

t.test("one fault fails at most three checks, and blocks none", async (t) => {
  const sample = [
    "banner-on-stdout",
    "indents-replies",
    "blank-line-is-the-end",
    "dies-of-batch",
    "replies-as-text",
  ];
  for (const { name, breaks, reach } of sample.map((wanted) =>
    planted.find(({ name }) => name === wanted),
  )) {
    const report = await run(reach);
    const failed = withStatus(report, "fail");
    t.ok(failed.includes(breaks) && failed.length <= 3, name, { failed });
    t.same(withStatus(report, "blocked", "error"), []);
  }
});

t.test("no case sends something more exotic than its check's tier", async (t) => {
  for (const transport of TRANSPORTS) {
    const facts = { transport, input: "hello", httpVersion: "1.1" };
    const opening = messages(1, facts.input).initialize();
    const tooExotic = scriptOf(agentChecks, facts).flatMap(({ owners: [own], moves, start }) => {
      const record = unplayed(start === "bare" ? moves : [opening, ...moves], facts);
      return agentChecks
        .filter(
          (other) =>
            (other.transport ?? transport) === transport && rank(other.tier) > rank(own.tier),
        )
        .filter((other) => !other.explains && other.trigger?.(record).length > 0)
        .map((other) => `${own.id} sends the stimulus of ${other.id}`);
    });
    t.same(tooExotic, [], transport);
  }
});
