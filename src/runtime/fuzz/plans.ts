// The generated launches of a runtime.
import fc from "fast-check";
import type { Fault } from "../../../fault-agents/fault.js";
import type { ReplySpec } from "../../../fault-agents/reply-spec.js";
import { drawOne } from "../../core/draw.js";
import { weighted } from "../../core/weighted.js";
import { faulty, handshake, passing, saying } from "../case/builders.js";
import { equals } from "../case/graders.js";
import { expectedFor, fails } from "../case/model.js";
import type { Plan, ScenarioPlan, StepPlan } from "../case/plan.js";
import { SAVED_FORMS } from "../case/set-ups.js";
import { aboutHalfOf, between, listOf, sometimes } from "./chance.js";
import { type Mix, mixOver } from "./mix.js";
import { asSaved, faultsFor, faultyStep, legalStep } from "./steps.js";
import { textOf } from "./texts.js";

/**
 * A step costs far less than a scenario, which needs a process; so healthy steps come in long rows.
 */
function scenarioOf(mix: Mix): fc.Arbitrary<ScenarioPlan> {
  const legal = legalStep(mix);
  const row = fc.oneof(listOf(legal, 0, 3), listOf(legal, 0, 3), listOf(legal, 4, 16));
  const rest = listOf(fc.constant<StepPlan>({}), 0, 12);
  const withFault = fc
    .tuple(row, faultyStep(mix), fc.oneof(row, rest))
    .map((parts) => parts.flat());
  const steps = weighted([1, listOf(legal, 1, 24)], [3, withFault]);
  return fc.record({
    steps,
    name: sometimes(mix.features.includes("inputs"), textOf(mix.texts), 5),
  });
}

/** The least and the most: when fuzzing, and on each transport in a suite run. */
const SCENARIOS_IN_LAUNCH = { fuzz: [8, 24], stdio: [6, 8], http: [24, 24] } as const;

const WAITING_FAULTS = fc.constantFrom(
  "hang",
  "hang",
  "late-reply",
  "wrong-id",
  "only-junk",
  "slow-reply",
);

/** Scenarios that share a launch, some of which wait for a timeout. */
function mixedLaunch(mix: Mix, mayWait: boolean): fc.Arbitrary<Plan[]> {
  const { transport } = mix;
  const waiting = fc
    .record({ fault: WAITING_FAULTS, before: fc.nat(3) })
    .map(({ fault, before }) => ({ steps: [...Array<StepPlan>(before).fill({}), { fault }, {}] }));
  const [least, most] = SCENARIOS_IN_LAUNCH[mayWait ? "fuzz" : transport];
  return fc
    .record({
      quick: listOf(scenarioOf(mix), least, most),
      slow: listOf(waiting, 0, mayWait ? 1 : 0),
      at: between(0, 4),
    })
    .map(({ quick, slow, at }) =>
      quick.toSpliced(at, 0, ...slow).map((scenario) => ({ transport, scenarios: [scenario] })),
    );
}

const ODD_VALUES: unknown[] = [null, true, 0, 1.5, "", [], {}, "1.0", "1.", "01.0", "1.0 ", "1.12"];

function handshakeLaunch(mix: Mix): fc.Arbitrary<Plan[]> {
  const { transport } = mix;
  const text = textOf(mix.texts);
  const value = fc.oneof(text, fc.constantFrom(...ODD_VALUES));
  const members = fc.dictionary(
    fc.constantFrom("name", "capabilities", "protocol_version", "extra"),
    fc.oneof(value, fc.dictionary(text, value)),
    { minKeys: 1, maxKeys: 1 },
  );
  const fault = fc.constantFrom(
    ...faultsFor(transport, "initialize", ({ expects }) => !expects?.next),
  );
  const steps = listOf(legalStep(mix), 1, 3);
  return fc
    .tuple(fc.oneof(members.map(handshake), fc.record({ fault })), steps, steps)
    .map(([initialize, first, second]) => {
      const sequel = expectedFor(initialize, "initialize")?.endsRun ? [] : [{ steps: second }];
      return [{ transport, scenarios: [{ initialize, steps: first }, ...sequel] }];
    });
}

/**
 * It tests resets only of a runtime that sends them. For any other it is a run of healthy
 * scenarios.
 */
function resetLaunch(mix: Mix): fc.Arbitrary<Plan[]> {
  const { transport } = mix;
  const isFatal = ({ name }: Fault) => fails(faulty(name));
  const reset = weighted<ReplySpec>(
    [2, fc.constant({})],
    [2, fc.record({ fault: fc.constantFrom(...faultsFor(transport, "reset", isFatal)) })],
    [1, fc.record({ result: fc.constantFrom(...ODD_VALUES, "true", 1) })],
  );
  const scenario = fc.record({ steps: listOf(legalStep(mix), 1, 3) });
  return fc
    .tuple(listOf(scenario, 8, 16), listOf(reset, 1, 6))
    .map(([scenarios, resets]) => [{ transport, scenarios, resets }]);
}

function budgetLaunch({ transport }: Mix): fc.Arbitrary<Plan[]> {
  const slow = between(0, 6).map((tenths): StepPlan => ({ delay: tenths / 10 }));
  const steps = listOf(weighted([6, slow], [1, fc.constant(faulty("error-reply"))]), 1, 5);
  return listOf(fc.record({ steps }), 1, 3).map((scenarios) => [
    { transport, scenarios, budget: 1 },
  ]);
}

function datasetLaunch({ transport, texts }: Mix): fc.Arbitrary<Plan[]> {
  // CSV has no agreed way to carry a control character or a lone CR.
  const text = textOf(texts).map((each) => each.replace(/[^\P{Cc}\n\t]/gu, "c"));
  const row = fc
    .record({ question: text, output: text, wrong: sometimes(true, text), roll: fc.nat(4) })
    .map(({ question, output, wrong, roll }) => {
      const graders = roll === 0 ? [] : [equals(wrong ?? output)];
      return { ...saying(output, ...graders), text: question };
    });
  const scenario = (dataset: "csv" | "jsonl") =>
    fc.record({
      dataset: fc.constant(dataset),
      savedAs: aboutHalfOf(SAVED_FORMS),
      steps: listOf(row, 1, 6),
    });
  const scenarios = fc
    .constantFrom("csv", "jsonl")
    .chain((dataset) => listOf(scenario(dataset), 1, 2));
  return scenarios.map((scenarios) => [{ transport, scenarios }]);
}

/**
 * Fewer than the table of text has, since a target is a command, and nothing in it may start
 * another.
 */
const TARGET_PIECES = [
  "a",
  "agent.py",
  " ",
  "'",
  '"',
  "$HOME",
  "%s",
  "%20",
  "{a}",
  "--x=",
  "+",
  "../",
  "é",
  "日",
];

function targetLaunch({ transport }: Mix): fc.Arbitrary<Plan[]> {
  const word = listOf(fc.constantFrom(...TARGET_PIECES), 0, 4).map((pieces) => pieces.join(""));
  return listOf(word, 1, 5).map((targetWords) => [
    { transport, scenarios: [{ steps: [passing] }], targetWords },
  ]);
}

/**
 * The cases of a seed's nth launch. Without `mayWait`, none of them waits for a timeout or has a
 * launch to itself.
 */
export function generateLaunch(seed: number, index: number, mayWait: boolean): Plan[] {
  const launches = mixOver(index % 2 === 0 ? "stdio" : "http").chain((mix) =>
    weighted(
      [12, mixedLaunch(mix, mayWait)],
      [mayWait && 3, handshakeLaunch(mix)],
      [mayWait && 1, resetLaunch(mix)],
      [mayWait && 1, budgetLaunch(mix)],
      [mayWait && 2, datasetLaunch(mix)],
      [mayWait && 1, targetLaunch(mix)],
    ),
  );
  return asSaved(drawOne(launches, [seed, index]));
}
