// A minute of fuzzing on each implementation that keeps every MUST. Several at once make for a busy machine.
import { join } from "node:path";
import pLimit from "p-limit";
import { oddities } from "../fault-agents/catalogue/agent-oddities.js";
import { legalAgents, legalRuntimes } from "../test/fresh-eyes/index.js";
import { exampleAgent, faultAgent } from "../test/support/agents.js";
import { nodeCommand } from "../test/support/paths.js";
import { installReference } from "../test/support/reference.js";
import { brokenMusts } from "../test/support/reports.js";
import { measure, wanted } from "./measure.js";
import { soundAgents, soundRuntimes } from "./subjects/index.js";

const AT_ONCE = 4;
const python = join(installReference("0.10.0"), "python");
const agents = [
  { name: "example", target: exampleAgent },
  { name: "example-http", start: `${exampleAgent} --http` },
  ...soundAgents,
  ...legalAgents(python),
  ...oddities.map(({ name, transport }) => ({ name, ...faultAgent(name, transport) })),
];
const runtimes = [
  { name: "example", target: nodeCommand("examples/runtime/main") },
  ...soundRuntimes,
  ...legalRuntimes(python),
];
const subjects = [
  ...agents.map((subject) => ({ ...subject, role: "agent" })),
  ...runtimes.map((subject) => ({ ...subject, role: "runtime" })),
].filter(({ role, name }) => wanted(`${role}/${name}`));

await pLimit(AT_ONCE).map(subjects, async ({ name, ...options }) => {
  const words = Object.entries(options).flatMap(([flag, value]) => [`--${flag}`, value]);
  const { report } = await measure(["fuzz", "--time", "60", ...words]);
  const verdict = brokenMusts(report).join(", ") || (report.incomplete ?? "no alarm");
  console.log(`${options.role}/${name}: ${verdict} (seed ${report.seed}, ${report.cost.messages} messages)`);
});
