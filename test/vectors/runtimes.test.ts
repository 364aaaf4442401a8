import t from "tap";
import { inRoot } from "../support/paths.js";
import { referenceBin } from "../support/python.js";
import { asReply, playReplies } from "./play-replies.js";
import { vectorsIn, withoutFinding } from "./read.js";

const all = [...vectorsIn("replies"), ...vectorsIn("graders").map(asReply)];
const mayWait = ({ then, allowed, transport }) =>
  then === "silence" && (allowed.includes("timeout") || transport === "http");

function agrees({ allowed, public_output, passes }, { exit_reason, steps: [step] }) {
  if (!allowed.includes(exit_reason)) return false;
  if (passes !== undefined) return step.checks.length === 1 && step.checks[0].passed === passes;
  return exit_reason !== "ok" || public_output === undefined || step.output === public_output;
}

/** Only the vectors that may end in a timeout get a short one, so that a busy machine decides no other. */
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
  t.same(
    await disagreements(t, [process.execPath, inRoot("dist/examples/runtime/main.js")], all),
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
