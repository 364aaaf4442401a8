// Takes one trigger out of a case and changes as little else as it can, for the experiment that
// blames a trigger.

import { parse, stringify } from "lossless-json";
import type { Check, Violation } from "../../core/check.js";
import { CURRENT_VERSION, INITIALIZE, RESET, STEP } from "../../protocol/ecp.js";
import { isArray, isObject, type JsonObject, unlessThrown } from "../../protocol/json.js";
import { type Move, textOf } from "../case/move.js";
import { unplayed } from "../record/build.js";
import type { AgentRecord, Facts } from "../record/record.js";
import { type PlainMoves, plainMoves } from "./plain-moves.js";

/** Ids for messages that lose their own. */
const FIRST_ID = 200_001;

type Edit = (move: Move, at: number) => Move | Move[];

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

/** A case, and the violation that its record shows. */
interface Shown {
  moves: Move[];
  record: AgentRecord;
  violation: Violation;
}

type AnyCheck = Check<AgentRecord>;

function placesOf(check: AnyCheck, record: AgentRecord): Set<number> {
  return new Set(check.trigger?.(record).map(({ at }) => at));
}

/**
 * The case's moves without the triggers of `triggers`, and with those of the other `checks` as far
 * as possible.
 */
export function withoutTriggers(
  shown: Shown,
  triggers: AnyCheck[],
  checks: readonly AnyCheck[],
  facts: Facts,
): Move[] {
  const plain = plainMoves(facts.input, facts.transport);
  const offending = shown.moves[shown.violation.at];
  const triggersIn = (record: AgentRecord) =>
    checks.filter((check) => placesOf(check, record).size > 0);

  /**
   * Each round takes the trigger out of at least one place, in the way that changes the fewest
   * others.
   */
  const takeOut = (moves: Move[], trigger: AnyCheck): Move[] => {
    const before = unplayed(moves, facts);
    const places = placesOf(trigger, before);
    if (places.size === 0) return moves;
    const present = triggersIn(before);
    const candidates = candidatesFor(moves, places, offending, plain).flatMap((candidate) => {
      const after = unplayed(candidate, facts);
      if (placesOf(trigger, after).size >= places.size) return [];
      const now = triggersIn(after);
      const added = now.filter((check) => !present.includes(check));
      const lost = present.filter((check) => !now.includes(check) && !triggers.includes(check));
      return { moves: candidate, sideEffects: added.length + lost.length };
    });
    const [best] = candidates.sort((a, b) => a.sideEffects - b.sideEffects);
    return best ? takeOut(best.moves, trigger) : moves;
  };

  // Some triggers show only in the agent's answers, such as a refusal on a kept connection. Those
  // are taken out by sending their moves in the usual way.
  const unanswered = unplayed(shown.moves, facts);
  const unseen = triggers.filter((trigger) => placesOf(trigger, unanswered).size === 0);
  const isPlace = (at: number) => unseen.some((trigger) => placesOf(trigger, shown.record).has(at));
  let moves = shown.moves.map((move, at) => (isPlace(at) ? { ...move, http: undefined } : move));
  for (const trigger of triggers) moves = takeOut(moves, trigger);
  return moves.length > 0 ? moves : [plain.callOf(INITIALIZE)];
}

/** The cases that may lack the trigger at these places, the least changed first. */
function candidatesFor(
  moves: Move[],
  places: Set<number>,
  offending: Move | undefined,
  { methodOf, callOf, ofSameKind }: PlainMoves,
): Move[][] {
  const edits: Edit[] = [
    ...EDITS,
    (move) => ({ ...move, send: ofSameKind(move).send }),
    (move) => ({ ...move, send: callOf(methodOf(move)).send }),
    (move) => callOf(methodOf(move)),
  ];
  const edited = (edit: Edit) =>
    moves.flatMap((move, at) => (places.has(at) ? edit(move, at) : move));

  // A trigger may lie in what came before: no initialize, a reset, or earlier steps.
  const steps = moves.filter((move) => methodOf(move) === STEP);
  const keptStep = steps.find((move) => move === offending) ?? steps.at(-1);
  const withInitialize = [callOf(INITIALIZE), ...moves];
  const withoutResets = moves.filter(
    (move, at) => methodOf(move) !== RESET || at > Math.max(...places),
  );
  const withOneStep = moves.filter((move) => move === keptStep || !steps.includes(move));

  const withoutThoseMoves = moves.filter((_, at) => !places.has(at));
  return [...edits.map(edited), withInitialize, withoutResets, withOneStep, withoutThoseMoves];
}
