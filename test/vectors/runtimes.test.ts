import t from "tap";
import { inRoot } from "../support/paths.js";
import { referenceBin } from "../support/python.js";
import { asReply, playReplies } from "./play-replies.js";
import { vectorsIn, withoutFinding } from "./read.js";

const vectors = [...vectorsIn("replies"), ...vectorsIn("graders").map(asReply)];
const mayWait = ({ then, allowed, transport }) =>
  then === "silence" && (allowed.includes("timeout") || transport === "http");

function agrees({ allowed, public_output, passes }, { exit_reason, output, checks }) {
  if (!allowed.includes(exit_reason)) return false;
  if (passes !== undefined) return checks.every(({ passed }) => passed) === passes && checks.length > 0;
  return exit_reason !== "ok" || public_output === undefined || output === public_output;
}

/** An abort loses the whole report, so the vectors after it go on, and those before it are played again at the end. */
async function disagreementsIn(t, command, group, timeout) {
  const [found, survived] = [[], []];
  const note = ({ name, check }, got) => found.push({ name, check, got });
  for (let rest = group; rest.length > 0; rest = rest.length > 0 ? rest : survived.splice(0)) {
    const { reached, steps } = await playReplies(t, command, rest, timeout);
    if (reached === 0) throw new Error(`The runtime did not begin with ${rest[0].name}`);
    // Another major version may end a run early, with a report.
    if (steps)
      rest.slice(0, reached).forEach((each, at) => agrees(each, steps[at]) || note(each, steps[at].exit_reason));
    else {
      survived.push(...rest.slice(0, reached - 1));
      note(rest[reached - 1], "an abort");
    }
    rest = rest.slice(reached);
  }
  return found;
}

/** Only the vectors that may end in a timeout get a short one, so that a busy machine decides no other. */
async function disagreements(t, command) {
  const launches = ["stdio", "http"].flatMap((transport) =>
    [true, false].map((isShort) => {
      const group = vectors.filter((vector) => vector.transport === transport && mayWait(vector) === isShort);
      return disagreementsIn(t, command, group, isShort ? 2 : 30);
    }),
  );
  return (await Promise.all(launches)).flat();
}

t.jobs = 2;

t.test("the example runtime agrees with every vector", async (t) => {
  t.same(await disagreements(t, [process.execPath, inRoot("dist/examples/runtime/main.js")]), []);
});

const bin = referenceBin(t, "0.10.0");
if (bin) {
  t.test("ecp-runtime disagrees only where docs/findings.md says so", async (t) => {
    const found = await disagreements(t, [`${bin}/ecp`, "run"]);
    t.same(withoutFinding(found, "ecp-runtime 0.10.0"), []);
    const checks = found.map(({ check }) => check);
    for (const check of ["result/types", "sse/bom", "accept/foreign-names"]) t.ok(checks.includes(check), check);
  });
}
