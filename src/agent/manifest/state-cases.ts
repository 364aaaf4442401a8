// The cases on state that are made from the user's own scenarios.

import { type JsonObject, membersOf } from "../../protocol/json.js";
import { messages } from "../case/messages.js";
import type { Move } from "../case/move.js";
import { withPlantedWord } from "../case/planted-words.js";
import { replyTo } from "../record/calls.js";
import { toolsOf } from "../record/evidence.js";
import type { Call, Facts } from "../record/record.js";
import type { TestCase } from "../shared-session.js";
import type { SampledScenario } from "./sample.js";

/** This many turns are enough to plant a word in. */
const FEW_TURNS = 4;
/** After the id of the opening initialize. */
const FIRST_ID = 2;

/**
 * Some state is kept, and shown, only on the user's own paths. So a conversation is played with a
 * word planted in it, and after the state is cleared, backwards: a turn that asks then comes
 * before the one that tells.
 */
export function stateCasesOf(scenario: SampledScenario, facts: Facts): TestCase[] {
  if (scenario.steps.length < 2) return [];
  const inputs = scenario.steps.slice(0, FEW_TURNS).map(({ input }) => input);
  const send = messages(FIRST_ID, facts.input);
  const clearings = facts.transport === "http" ? [send.reset, send.initialize] : [send.reset];
  const where = `${scenario.where}, with a word planted in its turns`;
  // With their place named, shrinking never cuts the user's inputs, which real tools may act on.
  const step = (input: string): Move => ({ ...send.step(input), where, reordered: true });
  return clearings.map((clear) => ({
    moves: [
      ...inputs.map((input) => step(withPlantedWord(input))),
      clear(),
      ...inputs.toReversed().map(step),
    ],
    origin: "scripted",
    start: "scenario",
    where,
  }));
}

/**
 * From the steps of a scenario as it was played: the scenario up to its first pause, a reset, and
 * the step that resumed it. Undefined if there is no such step, or it did nothing to know it by.
 */
export function pauseCaseOf(steps: Call[], facts: Facts): TestCase | undefined {
  const paused = steps.findIndex((step) => resultOf(step).status === "paused");
  const next = paused < 0 ? undefined : steps[paused + 1];
  const resumed = next && effectOf(resultOf(next));
  if (!next || !resumed) return undefined;
  const { move } = next.exchange;
  const untilPause = steps.slice(0, paused + 1).map(({ exchange }) => exchange.move);
  const reset = messages(FIRST_ID + steps.length, facts.input).reset();
  return {
    moves: [...untilPause, reset, { ...move, reordered: true, resumed }],
    origin: "scripted",
    start: "scenario",
    where: move.where,
  };
}

const resultOf = (step: Call): JsonObject => membersOf(replyTo(step)?.result);

/** A model varies its words more than its tools, so the words count only if it called none. */
function effectOf(result: JsonObject): Move["resumed"] {
  const tools = [...new Set(toolsOf(result))].filter((name) => typeof name === "string");
  if (tools.length > 0) return { tools };
  const output = result.public_output;
  return typeof output === "string" && output !== "" ? { output } : undefined;
}
