import { createHash } from "node:crypto";
import fc from "fast-check";
import type { Fault } from "../../../fault-agents/fault.js";
import type { ReplySpec } from "../../../fault-agents/reply-spec.js";
import { weighted } from "../../core/weighted.js";
import { TEXT_CLASS_NAMES } from "../../text/generate.js";
import { faulty, handshake, passing, saying } from "../case/builders.js";
import { equals } from "../case/graders.js";
import { expectedFor, fails } from "../case/model.js";
import type { Plan, ScenarioPlan, StepPlan } from "../case/plan.js";
import { SAVED_FORMS } from "../case/set-ups.js";
import {
  asSaved,
  faultsFor,
  faultyStep,
  FEATURES,
  legalStep,
  type Mix,
  sometimes,
} from "./steps.js";
import { textOf } from "./texts.js";

const between = (min: number, max: number) => fc.noBias(fc.integer({ min, max }));
const some = <Item>(item: fc.Arbitrary<Item>, min: number, max: number) =>
  between(min, max).chain((size) => fc.array(item, { minLength: size, maxLength: size }));
const half = <Item>(items: readonly Item[]) =>
  some(fc.boolean(), items.length, items.length).map((kept) =>
    items.filter((_, index) => kept[index]),
  );

/** Each launch draws on a part of what there is, so that rare things meet each other often. */
const mixes = fc.record({ texts: half(TEXT_CLASS_NAMES), features: half(FEATURES) });

/** A step costs far less than a scenario, which needs a process; so healthy steps come in long rows. */
function scenarioOf(mix: Mix): fc.Arbitrary<ScenarioPlan> {
  const legal = legalStep(mix);
  const row = fc.oneof(some(legal, 0, 3), some(legal, 0, 3), some(legal, 4, 16));
  const rest = some(fc.constant<StepPlan>({}), 0, 12);
  const withFault = fc
    .tuple(row, faultyStep(mix), fc.oneof(row, rest))
    .map((parts) => parts.flat());
  const steps = weighted([1, some(legal, 1, 24)], [3, withFault]);
  return fc.record({
    steps,
    name: sometimes(mix.features.includes("inputs"), textOf(mix.texts), 5),
  });
}

/** The least and the most: when fuzzing, and on each transport in a suite run. */
const SCENARIOS_IN_LAUNCH = { fuzz: [8, 24], stdio: [6, 8], http: [24, 24] } as const;

/** Scenarios that share a launch, some of which wait for a timeout. */
function mixedLaunch(mix: Mix, mayWait: boolean): fc.Arbitrary<Plan[]> {
  const { transport } = mix;
  const waits = fc.constantFrom(
    "hang",
    "hang",
    "late-reply",
    "wrong-id",
    "only-junk",
    "slow-reply",
  );
  const waiting = fc
    .tuple(waits, fc.nat(3))
    .map(([fault, at]) => ({ steps: [...Array<StepPlan>(at).fill({}), { fault }, {}] }));
  const [least, most] = SCENARIOS_IN_LAUNCH[mayWait ? "fuzz" : transport];
  return fc
    .tuple(some(scenarioOf(mix), least, most), some(waiting, 0, mayWait ? 1 : 0), between(0, 4))
    .map(([scenarios, slow, at]) =>
      scenarios.toSpliced(at, 0, ...slow).map((scenario) => ({ transport, scenarios: [scenario] })),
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
  const steps = some(legalStep(mix), 1, 3);
  return fc
    .tuple(fc.oneof(members.map(handshake), fc.record({ fault })), steps, steps)
    .map(([initialize, first, second]) => {
      const sequel = expectedFor(initialize, "initialize")?.endsRun ? [] : [{ steps: second }];
      return [{ transport, scenarios: [{ initialize, steps: first }, ...sequel] }];
    });
}

/** It tests resets only of a runtime that sends them. For any other it is a run of healthy scenarios. */
function resetLaunch(mix: Mix): fc.Arbitrary<Plan[]> {
  const { transport } = mix;
  const isFatal = ({ name }: Fault) => fails(faulty(name));
  const reset = weighted<ReplySpec>(
    [2, fc.constant({})],
    [2, fc.record({ fault: fc.constantFrom(...faultsFor(transport, "reset", isFatal)) })],
    [1, fc.record({ result: fc.constantFrom(...ODD_VALUES, "true", 1) })],
  );
  const scenario = fc.record({ steps: some(legalStep(mix), 1, 3) });
  return fc
    .tuple(some(scenario, 8, 16), some(reset, 1, 6))
    .map(([scenarios, resets]) => [{ transport, scenarios, resets }]);
}

function budgetLaunch({ transport }: Mix): fc.Arbitrary<Plan[]> {
  const slow = between(0, 6).map((tenths): StepPlan => ({ delay: tenths / 10 }));
  const steps = some(weighted([6, slow], [1, fc.constant(faulty("error-reply"))]), 1, 5);
  return some(fc.record({ steps }), 1, 3).map((scenarios) => [{ transport, scenarios, budget: 1 }]);
}

function datasetLaunch({ transport, texts }: Mix): fc.Arbitrary<Plan[]> {
  // CSV has no agreed way to carry a control character or a lone CR.
  const text = textOf(texts).map((each) => each.replace(/[^\P{Cc}\n\t]/gu, "c"));
  const row = fc
    .tuple(text, text, sometimes(true, text), fc.nat(4))
    .map(([question, output, wrong, draw]) => ({
      ...(draw === 0 ? saying(output) : saying(output, equals(wrong ?? output))),
      text: question,
    }));
  const scenario = (dataset: "csv" | "jsonl") =>
    fc.record({
      dataset: fc.constant(dataset),
      savedAs: half(SAVED_FORMS),
      steps: some(row, 1, 6),
    });
  const scenarios = fc
    .constantFrom("csv", "jsonl")
    .chain((dataset) => some(scenario(dataset), 1, 2));
  return scenarios.map((scenarios) => [{ transport, scenarios }]);
}

function targetLaunch({ transport }: Mix): fc.Arbitrary<Plan[]> {
  const piece = fc.constantFrom(...`a|agent.py| |'|"|$HOME|%s|%20|{a}|--x=|+|../|é|日`.split("|"));
  const word = some(piece, 0, 4).map((pieces) => pieces.join(""));
  return some(word, 1, 5).map((targetWords) => [
    { transport, scenarios: [{ steps: [passing] }], targetWords },
  ]);
}

/** The cases of a seed's nth launch. Without `mayWait`, none of them waits for a timeout or has a launch to itself. */
export function generateLaunch(seed: number, index: number, mayWait: boolean): Plan[] {
  const launches = mixes.chain((chosen) => {
    const mix: Mix = { ...chosen, transport: index % 2 === 0 ? "stdio" : "http" };
    return weighted(
      [12, mixedLaunch(mix, mayWait)],
      [mayWait && 3, handshakeLaunch(mix)],
      [mayWait && 1, resetLaunch(mix)],
      [mayWait && 1, budgetLaunch(mix)],
      [mayWait && 2, datasetLaunch(mix)],
      [mayWait && 1, targetLaunch(mix)],
    );
  });
  const own = createHash("sha256").update(`${seed} ${index}`).digest().readInt32LE();
  return asSaved(fc.sample(fc.noBias(launches), { seed: own, numRuns: 1 }).flat());
}
