// The traits of test/agent/shop-agent.ts, and a manifest for it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { faultAgent } from "../../support/agents.js";
import { inRoot, nodeCommand } from "../../support/paths.js";

export function shop(traits = "", transport = "stdio") {
  const command = nodeCommand("test/agent/shop-agent.cjs", ...traits.split(" ").filter(Boolean));
  return transport === "http" ? { start: `${command} --http` } : { target: command };
}

/** Returns the manifest's path. The 38th row of its dataset asks for order A137. */
export function writeShopManifest(folder, { rows = 40, target = shop().target } = {}) {
  const steps = (...inputs) => inputs.map((input) => ({ input }));
  const lookUp = {
    input: "Where is order A100? 📦",
    graders: [{ type: "tool_usage", tool_name: "look_up" }],
  };
  const scenarios = [
    { name: "Refund", steps: [lookUp, ...steps("Refund 25 dollars", "Yes")] },
    {
      name: "Orders",
      dataset: {
        type: "csv",
        source: "orders.csv",
        input_column: "input",
        output_column: "output",
      },
    },
  ];
  const lines = Array.from({ length: rows }, (_, row) => `Find order A${100 + row},sent\n`);
  writeFileSync(join(folder, "orders.csv"), `input,output\n${lines.join("")}`);
  writeFileSync(
    join(folder, "ecp.yaml"),
    JSON.stringify({ manifest_version: "v1", name: "shop", target, scenarios }),
  );
  return join(folder, "ecp.yaml");
}

/** One scenario, which pauses for a confirmation. */
export const REFUND_MANIFEST = inRoot("test/agent/planted/refund.yaml");

/** Agents that only the checks on state and on the manifest's needs can catch. */
export const statefulAgents = [
  { name: "reset-keeps", breaks: "state/reset-clears", reach: shop("reset-keeps") },
  {
    name: "initialize-keeps",
    breaks: "state/initialize-clears",
    reach: shop("initialize-keeps counts-turns", "http"),
  },
  {
    name: "one-turn-late",
    breaks: "state/answers-own-step",
    reach: shop("one-turn-late quotes-input"),
  },
  {
    name: "keeps-question",
    breaks: "state/reset-ends-pause",
    reach: { ...shop("keeps-question asks-what"), manifest: REFUND_MANIFEST },
  },
  { name: "usage-adds-up", breaks: "state/usage-per-step", reach: shop("usage-adds-up") },
  {
    name: "declares-nothing",
    breaks: "initialize/needed-capabilities",
    reach: { ...faultAgent(), manifest: inRoot("examples/manifest.yaml") },
  },
];

/** The scenarios are played side by side, so either may come first. */
const FIRST_LOOK_UP = /^scenario "(Refund|Orders)", step 1\b/;

/** Faults that the manifest's own steps reach: the traits, the check that fails, and where. */
export const behindManifest = [
  ["arguments-as-text", "step/tool-calls", FIRST_LOOK_UP],
  ["pause-as-waiting", "step/status", 'scenario "Refund", step 2'],
  ["third-turn", "step/text-fields", 'scenario "Refund", step 3'],
  ["bad-row", "step/tool-calls", 'scenario "Orders", step 38 (row 38 of its dataset)'],
  ["dies-in-tool", "session/stays-alive", FIRST_LOOK_UP],
];

/** Faults that are one change away from the manifest's inputs: the traits, and the rule that they break. */
export const nearManifest = [
  ["long-id", "step/tool-calls"],
  ["zero-amount", "step/status"],
  ["confirms-twice", "step/text-fields"],
  ["confirms-after-reset keeps-notes", "step/text-fields"],
];

/** Legal agents whose replies vary. */
export const noisy = [
  "wording",
  "clock cached",
  "counters counts-turns",
  "random-usage wording",
  "wording clock counters cached quotes-history",
  "wording quotes-some-turn",
  "wording recalls-at-times",
  "wording quotes-earlier-turns",
];
