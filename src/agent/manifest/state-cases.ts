import { messages, withPlantedWord } from "../case/messages.js";
import type { Facts } from "../record/record.js";
import type { TestCase } from "../shared-session.js";
import type { SampledScenario } from "./sample.js";

/** This many turns are enough to plant a word in. */
const FEW_TURNS = 4;
/** After the id of the opening initialize. */
const FIRST_ID = 2;

/**
 * Some state is kept, and shown, only on the user's own paths. So the longest conversation is played
 * with a word planted in it, and after the state is cleared, backwards: a turn that asks then comes
 * before the one that tells.
 */
export function stateCasesOf(sample: SampledScenario[], facts: Facts): TestCase[] {
  const [longest] = sample
    .filter(({ isDataset }) => !isDataset)
    .sort((a, b) => b.steps.length - a.steps.length);
  if (!longest || longest.steps.length < 2) return [];
  const inputs = longest.steps.slice(0, FEW_TURNS).map(({ input }) => input);
  const send = messages(FIRST_ID, facts.input);
  const clearings = facts.transport === "http" ? [send.reset, send.initialize] : [send.reset];
  return clearings.map((clear) => ({
    moves: [
      ...inputs.map((input) => send.step(withPlantedWord(input))),
      clear(),
      ...inputs.toReversed().map((input) => send.step(input)),
    ],
    origin: "scripted",
    start: "scenario",
    where: `${longest.where}, with a word planted in its turns`,
  }));
}
