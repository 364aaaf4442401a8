import { dropItems, leastCount, type Shrinking } from "../../core/shrink.js";
import { INITIALIZE, RESET, STEP } from "../../protocol/ecp.js";
import { rank } from "../../report/tiers.js";
import type { AgentCase, Move } from "../case/move.js";
import type { AgentCheck } from "../check.js";
import { unplayed } from "../record/build.js";
import type { Facts } from "../record/record.js";
import { isOnePiece, narrowInput } from "./narrow-input.js";
import { plainMoves } from "./plain-moves.js";
import { compact, shrinkMove, TRAITS } from "./shrink-move.js";

/** A case longer than this is more likely to need its length than any one of its messages. */
const LONG = 12;

/** Makes a case shorter and plainer. The largest steps come first, in case time runs out. */
export async function shrinkCase(
  shrinking: Shrinking<AgentCase>,
  checks: readonly AgentCheck[],
  facts: Facts,
) {
  const { input } = shrinking.best;
  const { itemsOf, methodOf, wantsReply, callOf, ofSameKind } = plainMoves(input, facts.transport);
  const moves = () => shrinking.best.moves;
  const dryRun = (candidate: Move[]) => unplayed(candidate, { ...facts, input });
  const triggersOf = (candidate: Move[]) => {
    const dry = dryRun(candidate);
    return checks.filter((check) => rank(check.tier) > 0 && check.trigger?.(dry).length);
  };

  // A smaller case that is more exotic, such as one without its initialize, would raise the finding's tier.
  let allowed = triggersOf(moves());
  const accepts = async (candidate: Move[]) => {
    const tidy = candidate.map(({ pipelined, ...move }, at) =>
      compact(pipelined && at < candidate.length - 1 ? { ...move, pipelined } : move),
    );
    const triggers = triggersOf(tidy);
    // A step of the user's manifest has no triggers, so nothing else would keep the initialize in front of it.
    const lacksInitialize =
      tidy.some(({ where }) => where) && tidy[0] && methodOf(tidy[0]) !== INITIALIZE;
    const isPlainer =
      tidy.length > 0 && !lacksInitialize && triggers.every((check) => allowed.includes(check));
    const isAccepted = isPlainer && (await shrinking.attempt({ input, moves: tidy }));
    if (isAccepted) allowed = triggers;
    return isAccepted;
  };
  const truncate = async () => {
    const end = moves().findIndex((move, at) => at >= shrinking.violation.at && !move.pipelined);
    const cutAt = (last: number) =>
      last >= 0 && last < moves().length - 1 && accepts(moves().slice(0, last + 1));
    return (await cutAt(shrinking.violation.at)) || cutAt(end);
  };

  await truncate();
  await narrowInput(moves(), shrinking.violation.at, accepts);
  // An error for a step of the user's manifest is a fault only after the turns that led to it.
  if (shrinking.violation.errorPattern && moves()[shrinking.violation.at]?.where !== undefined)
    return;
  if (methodOf(moves()[0] ?? callOf(RESET)) !== INITIALIZE)
    await accepts([callOf(INITIALIZE), ...moves()]);
  const undelivered = (all: Move[]) =>
    all.map(({ send, where, reordered }) => ({ send, where, reordered }));
  if (await accepts(undelivered(moves()))) await truncate();
  else
    for (const trait of TRAITS)
      await accepts(moves().map((move) => ({ ...move, [trait]: undefined })));

  const keepEnds = (count: number) =>
    accepts([...moves().slice(0, 1), ...moves().slice(1).slice(-count)]);
  for (const count of [1, 3, LONG - 2]) if (moves().length > count + 1) await keepEnds(count);
  if (moves().length > 3) await dropStimuli();
  if (moves().length > LONG) await shrinkHistory();
  const isBareCount =
    allowed.length === 0 && new Set(moves().slice(1, -1).map(methodOf)).size === 1;
  if (moves().length > LONG && isBareCount) return;
  // Dropping one message can free another, so a short case gets a second pass.
  for (
    let before = Infinity;
    moves().length < before && (before === Infinity || moves().length <= LONG);
  ) {
    before = moves().length;
    await dropItems(moves(), accepts);
  }
  for (let at = moves().length - 1; at >= 0; at--) {
    const current = () => moves()[at] ?? callOf(RESET);
    if (current().where !== undefined || isOnePiece(current())) continue;
    const replace = (move: Move) => accepts(moves().with(at, move));
    await shrinkMove({
      current,
      replace,
      plain: callOf(methodOf(current())),
      transport: facts.transport,
    });
  }
  if (moves().length <= LONG) await dropItems(moves(), accepts);

  /** Makes many messages plain at once, since one by one would take longer than there is. */
  async function dropStimuli(): Promise<void> {
    if (await accepts(moves().map(ofSameKind))) return;
    for (const check of allowed.toSorted((a, b) => rank(b.tier) - rank(a.tier))) {
      const places = new Set(check.trigger?.(dryRun(moves())).map(({ at }) => at));
      if (places.size > 0)
        await accepts(moves().map((move, at) => (places.has(at) ? ofSameKind(move) : move)));
    }
  }

  /** For a fault that counts messages or calls: keep the count, and make them all alike. */
  async function shrinkHistory(): Promise<void> {
    const alike = (method: string | undefined, keepLast: boolean) => {
      const items = moves()
        .slice(1, keepLast ? -1 : undefined)
        .flatMap(itemsOf);
      const calls = items.map((item) => callOf(method ?? item.method));
      return accepts([callOf(INITIALIZE), ...calls, ...(keepLast ? moves().slice(-1) : [])]);
    };
    const without = (test: (move: Move) => boolean) =>
      accepts(moves().filter((move, at, all) => at === 0 || at === all.length - 1 || !test(move)));

    if (moves().every(wantsReply) || !(await without(wantsReply))) {
      for (const method of [RESET, STEP, undefined]) {
        if ((await alike(method, false)) || (await alike(method, true))) break;
      }
    }
    await truncate();
    for (const method of new Set(moves().map(methodOf)))
      await without((move) => methodOf(move) === method);
    await truncate();
    const history = moves();
    await leastCount(history.length - 1, (count) =>
      accepts([...history.slice(0, 1), ...history.slice(history.length - count)]),
    );
  }
}
