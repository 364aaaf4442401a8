import t from "tap";
import { inRoot } from "../support/paths.js";
import { referenceBin } from "../support/python.js";
import { asReply, playReplies, playScenarios } from "./play-replies.js";
import { vectorsIn, withoutFinding } from "./read.js";

const EXAMPLE = [process.execPath, inRoot("dist/examples/runtime/main.js")];
// Neither runtime sends agent/reset.
const replies = vectorsIn("replies").filter(({ feature }) => feature !== "reset");
const all = [...replies, ...vectorsIn("graders").map(asReply)];
const mayWait = ({ then, allowed, transport }) =>
  then === "silence" && (allowed.includes("timeout") || transport === "http");

function agrees({ allowed, public_output, passes }, { exit_reason, steps: [step] }) {
  if (!allowed.includes(exit_reason)) return false;
  if (passes !== undefined) return step.checks.length === 1 && step.checks[0].passed === passes;
  return exit_reason !== "ok" || public_output === undefined || step.output === public_output;
}

/**
 * Only the vectors that may end in a timeout get a short one, so that a busy machine decides no
 * other.
 */
async function disagreements(t, command, vectors) {
  const launches = ["stdio", "http"].flatMap((transport) =>
    [true, false].map(async (isShort) => {
      const group = vectors.filter(
        (vector) => vector.transport === transport && mayWait(vector) === isShort,
      );
      const outcomes = await playReplies(t, command, group, isShort ? 2 : 30);
      return group.flatMap((vector, at) =>
        agrees(vector, outcomes[at])
          ? []
          : [{ name: vector.name, check: vector.check, got: outcomes[at].exit_reason }],
      );
    }),
  );
  return (await Promise.all(launches)).flat();
}

t.jobs = 2;

t.test("the example runtime agrees with every vector", async (t) => {
  t.same(await disagreements(t, EXAMPLE, all), []);
});

t.test(
  "the example runtime fails not_called for an agent that does not declare tool_calls",
  async (t) => {
    const vector = all.find(({ feature, passes }) => feature === "not_called" && passes);
    const [{ steps }] = await playReplies(t, EXAMPLE, [{ ...vector, capabilities: {} }], 30);
    t.match(steps[0].checks, [{ passed: false, reasoning: /declares the capability tool_calls/ }]);
  },
);

function hasCounts({ passed, failed }, steps) {
  const checks = steps.flatMap((step) => step.checks);
  const isIn = ({ least, most = Infinity }, { length }) => length >= least && length <= most;
  const failures = checks.filter((check) => !check.passed);
  return (
    isIn(
      passed,
      checks.filter((check) => check.passed),
    ) && isIn(failed, failures)
  );
}

t.test("the example runtime agrees with every whole run", async (t) => {
  const vectors = vectorsIn("scenarios");
  const scenarios = vectors.flatMap((vector) => vector.scenarios);
  const { report, sent } = await playScenarios(t, EXAMPLE, scenarios, 3);
  t.same(
    sent,
    scenarios.map(({ steps }) => steps.filter(({ reply }) => reply).length),
  );
  const recorded = (scenario) => report.scenarios[scenarios.indexOf(scenario)].steps;
  const agreesAt = (scenario) =>
    scenario.steps.every(({ allowed, checks }, index) => {
      const step = recorded(scenario)[index];
      return allowed.includes(step.exit_reason) && hasCounts(checks, [step]);
    });
  const wrong = vectors.filter(
    (vector) =>
      !vector.scenarios.every(agreesAt) ||
      !hasCounts(vector.totals, vector.scenarios.flatMap(recorded)),
  );
  t.same(
    wrong.map(({ name }) => name),
    [],
  );
});

const bin = referenceBin(t, "0.10.0");
if (bin) {
  t.test("ecp-runtime disagrees only where docs/findings.md says so", async (t) => {
    // It refuses a manifest with not_called, as it may.
    const vectors = all.filter(({ feature }) => feature !== "not_called");
    const found = await disagreements(
      t,
      [`${bin}/python`, inRoot("test/vectors/each_scenario.py")],
      vectors,
    );
    t.same(withoutFinding(found, "ecp-runtime 0.10.0"), []);
    const checks = found.map(({ check }) => check);
    for (const check of ["result/types", "sse/bom", "accept/foreign-names"])
      t.ok(checks.includes(check), check);
  });
}
