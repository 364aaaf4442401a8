import t from "tap";
import { decide } from "../../src/core/decide.js";

const suspect = (tier) => (id) => ({ id, tier });
const [core, strict, hardened] = ["core", "strict", "hardened"].map(suspect);

/** Answers each play that is asked for with the next outcome. Returns the plays, and then the verdict. */
function course(observations, outcomes) {
  const seen = { kind: "firm", tier: "core", suspects: [], repeats: 1, tries: [], ...observations };
  const steps = [];
  for (const outcome of [...outcomes.split(" ").filter(Boolean), undefined]) {
    const next = decide(seen);
    if (next.verdict)
      return [...steps, `=> ${next.id ?? next.verdict}${outcome ? " (too soon)" : ""}`].join(" ");
    steps.push(next.triggers ? `-${next.triggers.join("-")}` : next.what);
    seen.tries.push({ ...next, outcome });
  }
  return steps.join(" ");
}

const odd = { suspects: [strict("odd")] };
const several = { suspects: [core("c"), strict("a"), strict("b"), strict("z"), hardened("h")] };
const [doubt, error] = [{ kind: "doubt" }, { kind: "error" }];

// prettier-ignore
const TABLE = [
  ["a firm violation with no trigger needs no rerun", {}, "", "=> rule"],
  ["one that does not come again still fails its rule", odd, "held held", "alone alone => rule"],
  ["a trigger is blamed by experiment", odd, "broke held", "alone -odd => odd"],
  ["what comes without the trigger stays with its rule", odd, "broke broke", "alone -odd => rule"],
  ["a step must show it thrice, and hold twice", { ...odd, repeats: 3 }, "broke broke broke held held", "alone again again -odd -odd => odd"],
  ["a second try without the trigger can clear it", { ...odd, repeats: 3 }, "broke broke broke held broke", "alone again again -odd -odd => rule"],
  ["coming again once by luck blames no trigger", { ...odd, repeats: 3 }, "broke held held held", "alone again again again => rule"],
  ["a race needs more tries on both sides", odd, "held broke broke broke held held held", "alone alone again again -odd -odd -odd => odd"],
  ["the highest tier is taken out first", several, "broke held", "alone -h => h"],
  ["then a tier at once, and its triggers in turn", several, "broke broke held broke held", "alone -h -h-a-b-z -h-a -h-a-b => b"],
  ["an innocent tier costs one try", several, "broke broke broke held", "alone -h -h-a-b-z -h-a-b-z-c => c"],
  ["with no room the rule is not settled", odd, "no-room", "alone => unsettled"],
  ["nor with no room for the experiment", odd, "broke no-room", "alone -odd => unsettled"],
  ["unless no suspect has a higher tier", { suspects: [core("c")] }, "no-room", "alone => rule"],
  ["a server that dies for good has broken a MUST", { ...odd, isGone: true }, "no-room", "alone => rule"],
  ["unless it may have died of what it need not survive", { ...several, isGone: true }, "no-room", "alone => unsettled"],
  ["tries that only add certainty may be left out", { ...odd, repeats: 3 }, "broke no-room held no-room", "alone again -odd -odd => odd"],
  ["what needs earlier traffic is shrunk", { ...odd, hasCompany: true }, "held broke broke broke held", "alone in-company shrink again -odd => odd"],
  ["a generated case is shrunk, and that is verified", { isGenerated: true }, "broke broke broke", "alone shrink again => rule"],
  ["shrinking that gets nowhere decides no tier", { ...odd, isGenerated: true }, "broke held broke", "alone shrink -odd => rule"],
  ["a doubt that does not hold up is set aside", doubt, "held", "alone => dismissed"],
  ["one that does fails", doubt, "broke", "alone => rule"],
  ["short waits never settle a doubt", { ...doubt, isGenerated: true }, "doubtful doubtful held", "alone shrink again => dismissed"],
  ["a doubt with no room is not settled", doubt, "no-room", "alone => unsettled"],
  ["a second lost reply fails", { ...doubt, ...odd, isLostReply: true }, "held broke", "alone healthy-steps => rule"],
  ["a single one is set aside", { ...doubt, isLostReply: true }, "held held", "alone healthy-steps => dismissed"],
  ["an error by chance is no fault", { ...error, hasCompany: true }, "held held", "alone in-company => dismissed"],
  ["nor is one that comes twice", error, "broke held held", "alone plain-step again => dismissed"],
  ["a steady error fails", error, "broke held broke broke broke", "alone plain-step again again again => rule"],
  ["an outage is not settled", error, "broke broke broke broke", "alone plain-step plain-step plain-step => unsettled"],
  ["a plain step that never works fails", { ...error, isPlainStep: true }, "broke broke broke broke", "alone again again again => rule"],
  ["two errors with no more room prove nothing", { ...error, isPlainStep: true }, "broke no-room", "alone again => unsettled"],
  ["among chance errors, no room is no alarm", { ...error, errsByChance: true }, "broke held broke broke no-room", "alone plain-step again again again => dismissed"],
  ["a doubt about a runtime that loses replies needs no long rerun", { kind: "doubt", hasCompany: true, errsByChance: true }, "held", "alone => dismissed"],
  ["a steady error may be a trigger's", { ...error, ...odd }, "broke held broke broke broke held", "alone plain-step again again again -odd => odd"],
];

t.test("what a violation proves", async (t) => {
  for (const [name, observations, outcomes, expected] of TABLE)
    t.equal(course(observations, outcomes), expected, name);
});
