// The cases that the checks on state share, and what can be read from the record of the probe.
import type { Messages } from "../../src/agent/case/messages.js";
import type { Move } from "../../src/agent/case/move.js";
import {
  askingForWord,
  askingThenPlanting,
  PLANTED_WORDS,
  withPlantedWord,
} from "../../src/agent/case/planted-words.js";
import type { Cases } from "../../src/agent/check.js";
import { isLoneCall, replyTo } from "../../src/agent/record/calls.js";
import { paramsOf } from "../../src/agent/record/message.js";
import type { AgentRecord, Call, Reply } from "../../src/agent/record/record.js";
import { skip } from "../../src/core/check.js";
import { INITIALIZE, RESET, STEP, type Transport } from "../../src/protocol/ecp.js";
import { type JsonObject, membersOf } from "../../src/protocol/json.js";

const [FIRST_WORD, SECOND_WORD, THIRD_WORD, ...LATER_WORDS] = PLANTED_WORDS;

/**
 * The word that each step of the probe's conversation plants. Neighbours differ, which shows what
 * a reply is to, and each input comes again, which shows what is steady.
 */
export const WORD_OF_TURN = [FIRST_WORD, SECOND_WORD, FIRST_WORD, SECOND_WORD, FIRST_WORD];

/** The steps of that conversation. The counts of fewer would too often rise by chance. */
export const TURNS = WORD_OF_TURN.length;

export const NO_PROBE = skip(
  "The agent did not give a result for each step of the conversation that tests this.",
);

export interface Turn {
  reply: Reply;
  result: JsonObject;
}

/** The calls that must clear the agent's state. */
export function clearingsOver(transport: Transport): string[] {
  return transport === "http" ? [RESET, INITIALIZE] : [RESET];
}

/**
 * The conversation, and then for each way to clear the state: clear, a question about the word,
 * clear, and the very first step again.
 */
export const probe: Cases = ({ step, reset, initialize, input }, facts) => {
  const moves = WORD_OF_TURN.map((word) => step(withPlantedWord(input, word)));
  for (const method of clearingsOver(facts?.transport ?? "stdio")) {
    const clear = method === RESET ? reset : initialize;
    moves.push(clear(), step(askingForWord(input)));
    moves.push(clear(), step(withPlantedWord(input, FIRST_WORD)));
  }
  return [moves];
};

/**
 * Seven resets, each between a step that plants a word and one that asks for it. With the probe's
 * they are eight, so a reset that fails one time in three is caught in 96% of runs.
 */
export function manyResets({ step, reset, input }: Messages): Move[][] {
  const moves = [step(withPlantedWord(input, THIRD_WORD))];
  for (const word of LATER_WORDS) moves.push(reset(), step(askingThenPlanting(input, word)));
  moves.push(reset(), step(askingForWord(input)));
  return [moves];
}

/** The steps of the probe, if the record holds it, as far as each call gave a result. */
export function probeIn({ calls, input, transport }: AgentRecord): Turn[] | undefined {
  const inputs = WORD_OF_TURN.map((word) => withPlantedWord(input, word));
  const start = calls.findIndex((call) => inputOf(call) === inputs[0]);
  if (start < 0) return undefined;

  const afterwards = clearingsOver(transport).flatMap((clear) => [clear, STEP, clear, STEP]);
  const methods = [...inputs.map(() => STEP), ...afterwards];
  const turns: Turn[] = [];
  for (const [index, call] of calls.slice(start, start + methods.length).entries()) {
    if (index < TURNS && inputOf(call) !== inputs[index]) return undefined;
    const reply = call.method === methods[index] && isLoneCall(call) ? replyTo(call) : undefined;
    if (reply?.result === undefined) break;
    if (call.method === STEP) turns.push({ reply, result: membersOf(reply.result) });
  }
  return turns;
}

const inputOf = (call: Call): unknown => paramsOf(call).input;
