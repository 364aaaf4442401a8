// The case that the checks on state share, and what can be read from its record.
import { askingForWord, withPlantedWord } from "../../src/agent/case/messages.js";
import type { Cases } from "../../src/agent/check.js";
import { isLoneCall, replyTo } from "../../src/agent/record/calls.js";
import { paramsOf } from "../../src/agent/record/message.js";
import type { AgentRecord, Call, Reply } from "../../src/agent/record/record.js";
import { INITIALIZE, RESET, STEP, type Transport } from "../../src/protocol/ecp.js";
import { type JsonObject, membersOf } from "../../src/protocol/json.js";

/** The steps of the probe's first conversation. Fewer would too often rise by chance. */
export const TURNS = 5;

export interface Turn {
  reply: Reply;
  result: JsonObject;
}

/** The calls that must clear the agent's state. */
export function clearingsOver(transport: Transport): string[] {
  return transport === "http" ? [RESET, INITIALIZE] : [RESET];
}

/**
 * A conversation that plants the word first and last, with one input three times between to show what is steady. Then,
 * for each way to clear the state: clear, a question about the word, clear, and the very first step again.
 */
export const probe: Cases = ({ step, reset, initialize, input }, facts) => {
  const plant = () => step(withPlantedWord(input));
  const ask = () => step(askingForWord(input));
  const conversation = [plant(), step(), step(), step(), plant()];
  const clears = clearingsOver(facts?.transport ?? "stdio").map((method) =>
    method === RESET ? reset : initialize,
  );
  return [[...conversation, ...clears.flatMap((clear) => [clear(), ask(), clear(), plant()])]];
};

/** The steps of the probe, if the record holds it, as far as each call gave a result. */
export function probeIn({ calls, input, transport }: AgentRecord): Turn[] | undefined {
  const afterwards = clearingsOver(transport).flatMap((clear) => [clear, STEP, clear, STEP]);
  const methods = [...Array<string>(TURNS).fill(STEP), ...afterwards];
  const start = calls.findIndex((call) => inputOf(call) === withPlantedWord(input));
  const sent = start < 0 ? [] : calls.slice(start, start + methods.length);
  if (sent.length === 0 || repeatedIn(sent).some((call) => inputOf(call) !== input))
    return undefined;

  const turns: Turn[] = [];
  for (const [index, call] of sent.entries()) {
    const reply = call.method === methods[index] && isLoneCall(call) ? replyTo(call) : undefined;
    if (reply?.result === undefined) break;
    if (call.method === STEP) turns.push({ reply, result: membersOf(reply.result) });
  }
  return turns;
}

function inputOf(call: Call): string {
  const { input } = paramsOf(call);
  return typeof input === "string" ? input : "";
}

/** Of the probe's steps, or of values taken from them, those with the same input in a row. */
export const repeatedIn = <Value>(values: Value[]): Value[] => values.slice(1, TURNS - 1);
