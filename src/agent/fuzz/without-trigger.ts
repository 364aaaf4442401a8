// Takes one trigger out of a case and changes as little else as it can, for the experiment that blames a trigger.

import { parse, stringify } from "lossless-json";
import type { Check, Violation } from "../../core/check.js";
import { CURRENT_VERSION, INITIALIZE, RESET, STEP } from "../../protocol/ecp.js";
import { isArray, isObject, type JsonObject, unlessThrown } from "../../protocol/json.js";
import { bytesOf, type Move } from "../case/move.js";
import { unplayed } from "../record/build.js";
import type { AgentRecord, Facts } from "../record/record.js";
import { plainMoves } from "./plain-moves.js";

/** Ids for messages that lose their own. */
const FIRST_ID = 200_001;

type Edit = (move: Move, at: number) => Move | Move[];

const textOf = (move: Move) => bytesOf(move).toString();
const withoutTrait = (trait: keyof Move) => (move: Move) => ({ ...move, [trait]: undefined });
const withoutHttp = (trait: string) => (move: Move) => ({
  ...move,
  http: { ...move.http, [trait]: undefined },
});
const rewriting = (from: RegExp, to: string) => (move: Move) => ({
  ...move,
  send: textOf(move).replace(from, to),
});

/** What is not JSON, or too deep to parse, stays as it is. */
function onJson(change: (value: unknown, at: number) => unknown[]): Edit {
  const texts = (move: Move, at: number) =>
    change(parse(textOf(move)), at).map((value) => stringify(value) ?? "");
  return (move, at) =>
    unlessThrown(() => texts(move, at))?.map((send) => ({ ...move, send })) ?? move;
}

function onItems(change: (item: JsonObject, id: number) => JsonObject): Edit {
  return onJson((value, at) => {
    const changed = (item: unknown, index: number) =>
      isObject(item) ? change(item, FIRST_ID + 100 * at + index) : item;
    return [isArray(value) ? value.map(changed) : changed(value, 0)];
  });
}

const onParams = (change: (params: JsonObject) => JsonObject) =>
  onItems((item) => (isObject(item.params) ? { ...item, params: change(item.params) } : item));
const onInput = (change: (input: string) => string) =>
  onParams((params) =>
    typeof params.input === "string" ? { ...params, input: change(params.input) } : params,
  );

/** The smallest change comes first. */
const EDITS: Edit[] = [
  ...(["pipelined", "cuts", "crlf", "idleMs"] as const).map(withoutTrait),
  ...["chunked", "hangUpAt", "headers", "keepAlive"].map(withoutHttp),
  rewriting(/^\ufeff|\ufffd/g, ""),
  rewriting(/(?<=[:,[]\s*)(NaN|-?Infinity)/g, "0"),
  onJson((value) => [value]),
  onItems(({ jsonrpc, id, method, params, ...rest }) => ({ jsonrpc, id, method, params, ...rest })),
  onItems((item, id) => ("id" in item ? { ...item, id } : item)),
  onItems(({ jsonrpc, id, method, params }) => ({ jsonrpc, id, method, params })),
  onInput((input) => input.toWellFormed()),
  onInput((input) => input.slice(0, 30_000).toWellFormed()),
  onInput((input) => input.slice(0, 500).toWellFormed()),
  onInput((input) => input.replace(/[\p{C}\u2028\u2029\u{10000}-\u{10ffff}]/gu, " ").trim() || "a"),
  onInput((input) => input.replace(/[^a-z\d ]/gi, " ").trim() || "a"),
  onParams(({ input, protocol_version, config }) => ({ input, protocol_version, config })),
  onParams((params) => ({ ...params, protocol_version: CURRENT_VERSION })),
  onParams((params) => ({ ...params, config: {} })),
  onJson((value) => (isArray(value) && value.length > 0 ? value : [value])),
  onItems((item, id) => ({ ...item, id })),
];

export function withoutTriggers(
  moves: Move[],
  triggers: Check<AgentRecord>[],
  shown: { record: AgentRecord; violation: Violation },
  checks: readonly Check<AgentRecord>[],
  facts: Facts,
): Move[] {
  const { methodOf, callOf, ofSameKind } = plainMoves(facts.input, facts.transport);
  const placesOf = (check: Check<AgentRecord>, record: AgentRecord) =>
    new Set(check.trigger?.(record).map(({ at }) => at));
  const triggersIn = (record: AgentRecord) =>
    checks.filter((check) => placesOf(check, record).size > 0);
  const edits: Edit[] = [
    ...EDITS,
    (move) => ({ ...move, send: ofSameKind(move).send }),
    (move) => ({ ...move, send: callOf(methodOf(move)).send }),
    (move) => callOf(methodOf(move)),
  ];

  const takeOut = (before: Move[], trigger: Check<AgentRecord>): Move[] => {
    const record = unplayed(before, facts);
    const [places, present] = [placesOf(trigger, record), triggersIn(record)];
    if (places.size === 0) return before;
    const edited = (edit: Edit) =>
      before.flatMap((move, at) => (places.has(at) ? edit(move, at) : move));
    // A trigger that lies in what came before goes with that: the steps but the one in question, resets, or no initialize.
    const steps = before.filter((move) => methodOf(move) === STEP);
    const step = steps.find((move) => move === moves[shown.violation.at]) ?? steps.at(-1);
    const histories = [
      [callOf(INITIALIZE), ...before],
      before.filter((move, at) => methodOf(move) !== RESET || at > Math.max(...places)),
      before.filter((move) => move === step || !steps.includes(move)),
    ];
    const weighed = [...edits.map(edited), ...histories, edited(() => [])].map((candidate) => {
      const after = unplayed(candidate, facts);
      const now = triggersIn(after);
      const [left, added] = [
        placesOf(trigger, after).size,
        now.filter((check) => !present.includes(check)).length,
      ];
      const lost = present.filter(
        (check) => !now.includes(check) && !triggers.includes(check),
      ).length;
      return { candidate, left, harm: added + lost };
    });
    const [best] = weighed.filter(({ left }) => left < places.size).sort((a, b) => a.harm - b.harm);
    return best ? takeOut(best.candidate, trigger) : before;
  };

  // A trigger that only the agent's answers show, such as a refusal on a kept connection, goes with the way of delivery.
  const unseen = triggers.filter((trigger) => placesOf(trigger, unplayed(moves, facts)).size === 0);
  const isPlace = (at: number) => unseen.some((trigger) => placesOf(trigger, shown.record).has(at));
  const delivered = moves.map((move, at) => (isPlace(at) ? { ...move, http: undefined } : move));
  const rest = triggers.reduce(takeOut, delivered);
  return rest.length > 0 ? rest : [callOf(INITIALIZE)];
}
