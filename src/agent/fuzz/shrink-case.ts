import { dropItems, leastCount, type Shrinking } from "../../core/shrink.js";
import { INITIALIZE, RESET, STEP } from "../../protocol/ecp.js";
import { rank } from "../../report/tiers.js";
import type { AgentCase, Move } from "../case/move.js";
import type { AgentCheck } from "../check.js";
import { unplayed } from "../record/build.js";
import type { Facts } from "../record/record.js";
import { isOnePiece, narrowInput } from "./narrow-input.js";
import { type PlainMoves, plainMoves } from "./plain-moves.js";
import { compact, shrinkMove, TRAITS } from "./shrink-move.js";

/** A case longer than this is more likely to need its length than any one of its messages. */
const LONG = 12;

/** Makes a case shorter and plainer. The largest steps come first, in case time runs out. */
export async function shrinkCase(
  shrinking: Shrinking<AgentCase>,
  checks: readonly AgentCheck[],
  facts: Facts,
): Promise<void> {
  await new CaseShrinker(shrinking, checks, facts).shrink();
}

class CaseShrinker {
  private readonly facts: Facts;
  private readonly plain: PlainMoves;
  /** The strict and hardened checks whose triggers the best case has. */
  private triggers: AgentCheck[];

  constructor(
    private readonly shrinking: Shrinking<AgentCase>,
    private readonly checks: readonly AgentCheck[],
    facts: Facts,
  ) {
    this.facts = { ...facts, input: shrinking.best.input };
    this.plain = plainMoves(this.facts.input, facts.transport);
    this.triggers = this.triggersOf(this.moves);
  }

  async shrink(): Promise<void> {
    const { shrinking, plain } = this;
    await this.dropLaterMoves();
    await narrowInput(this.moves, shrinking.violation.at, this.attempt);
    // An error for a step of the user's manifest is a fault only after the turns that led to it.
    const isUsersStep = this.moves[shrinking.violation.at]?.where !== undefined;
    if (shrinking.violation.errorPattern && isUsersStep) return;

    if (!this.beginsWithInitialize(this.moves)) {
      await this.attempt([plain.callOf(INITIALIZE), ...this.moves]);
    }
    await this.simplifyDelivery();
    await this.dropMiddle();
    if (this.moves.length > 3) await this.replaceTriggers();
    if (this.moves.length > LONG) await this.shrinkHistory();
    if (this.isOneCallRepeated()) return;
    await this.dropMoves();
    await this.shrinkEachMove();
    if (this.moves.length <= LONG) await dropItems(this.moves, this.attempt);
  }

  /** Those of the best case so far. */
  private get moves(): Move[] {
    return this.shrinking.best.moves;
  }

  /** Plays the candidate, and says whether it has become the best case. */
  private readonly attempt = async (candidate: Move[]): Promise<boolean> => {
    const moves = candidate.map(({ pipelined, ...move }, at) =>
      compact(pipelined && at < candidate.length - 1 ? { ...move, pipelined } : move),
    );
    if (moves.length === 0) return false;
    // A step of the user's manifest has no triggers, so nothing else would keep the initialize in
    // front of it.
    if (moves.some(({ where }) => where) && !this.beginsWithInitialize(moves)) return false;
    // A smaller case with a new trigger, such as one without its initialize, would raise the
    // finding's tier.
    const triggers = this.triggersOf(moves);
    if (!triggers.every((check) => this.triggers.includes(check))) return false;

    const isAccepted = await this.shrinking.attempt({ input: this.facts.input, moves });
    if (isAccepted) this.triggers = triggers;
    return isAccepted;
  };

  private triggersOf(moves: Move[]): AgentCheck[] {
    const record = unplayed(moves, this.facts);
    return this.checks.filter((check) => check.tier !== "core" && check.trigger?.(record).length);
  }

  private beginsWithInitialize([first]: Move[]): boolean {
    return first !== undefined && this.plain.methodOf(first) === INITIALIZE;
  }

  /** Whether it is a long case of plain calls of one method, in which only their number matters. */
  private isOneCallRepeated(): boolean {
    const methods = new Set(this.moves.slice(1, -1).map(this.plain.methodOf));
    return this.moves.length > LONG && this.triggers.length === 0 && methods.size === 1;
  }

  /** Ends the case at the violation, or else at the last move that is in flight with it. */
  private async dropLaterMoves(): Promise<void> {
    const { moves } = this;
    const { at } = this.shrinking.violation;
    const endOfBurst = moves.findIndex((move, index) => index >= at && !move.pipelined);
    for (const last of [at, endOfBurst]) {
      const hasLaterMoves = last >= 0 && last < moves.length - 1;
      if (hasLaterMoves && (await this.attempt(moves.slice(0, last + 1)))) return;
    }
  }

  private async simplifyDelivery(): Promise<void> {
    const bare = this.moves.map(({ send, where, reordered }) => ({ send, where, reordered }));
    if (await this.attempt(bare)) return this.dropLaterMoves();
    for (const trait of TRAITS) {
      await this.attempt(this.moves.map((move) => ({ ...move, [trait]: undefined })));
    }
  }

  /** Tries the first move with only the last few. */
  private async dropMiddle(): Promise<void> {
    for (const count of [1, 3, LONG - 2]) {
      if (this.moves.length > count + 1) await this.attempt(firstAndLast(this.moves, count));
    }
  }

  /** Makes many messages plain at once, since one by one would take too long. */
  private async replaceTriggers(): Promise<void> {
    const { ofSameKind } = this.plain;
    if (await this.attempt(this.moves.map(ofSameKind))) return;
    for (const check of this.triggers.toSorted((a, b) => rank(b.tier) - rank(a.tier))) {
      const places = new Set(check.trigger?.(unplayed(this.moves, this.facts)).map(({ at }) => at));
      if (places.size === 0) continue;
      await this.attempt(this.moves.map((move, at) => (places.has(at) ? ofSameKind(move) : move)));
    }
  }

  /**
   * For a fault that counts messages or calls: makes them all alike, and finds the least number.
   */
  private async shrinkHistory(): Promise<void> {
    const { wantsReply, methodOf } = this.plain;
    const needsNoRequests = !this.moves.every(wantsReply) && (await this.dropInner(wantsReply));
    if (!needsNoRequests) await this.makeAlike();
    await this.dropLaterMoves();
    for (const method of new Set(this.moves.map(methodOf))) {
      await this.dropInner((move) => methodOf(move) === method);
    }
    await this.dropLaterMoves();
    const { moves } = this;
    await leastCount(moves.length - 1, (count) => this.attempt(firstAndLast(moves, count)));
  }

  /** Drops the moves that pass the test, except the first and the last. */
  private dropInner(test: (move: Move) => boolean): Promise<boolean> {
    const last = this.moves.length - 1;
    return this.attempt(this.moves.filter((move, at) => at === 0 || at === last || !test(move)));
  }

  /**
   * Tries as many plain calls: all resets, all steps, or each of its own method. The last move may
   * stay.
   */
  private async makeAlike(): Promise<void> {
    const { callOf, itemsOf } = this.plain;
    const { moves } = this;
    for (const method of [RESET, STEP, undefined]) {
      for (const end of [moves.length, moves.length - 1]) {
        const items = moves.slice(1, end).flatMap(itemsOf);
        const calls = items.map((item) => callOf(method ?? item.method));
        if (await this.attempt([callOf(INITIALIZE), ...calls, ...moves.slice(end)])) return;
      }
    }
  }

  /** Dropping one move can free another, so a short case gets passes until none is dropped. */
  private async dropMoves(): Promise<void> {
    let before;
    do {
      before = this.moves.length;
      await dropItems(this.moves, this.attempt);
    } while (this.moves.length < before && this.moves.length <= LONG);
  }

  private async shrinkEachMove(): Promise<void> {
    const { callOf, methodOf } = this.plain;
    for (const [at, move] of [...this.moves.entries()].reverse()) {
      if (move.where !== undefined || isOnePiece(move)) continue;
      await shrinkMove({
        current: () => this.moves[at] ?? move,
        replace: (next) => this.attempt(this.moves.with(at, next)),
        plain: callOf(methodOf(move)),
        transport: this.facts.transport,
      });
    }
  }
}

/** The first move, and the last `count`. */
function firstAndLast(moves: Move[], count: number): Move[] {
  return [...moves.slice(0, 1), ...moves.slice(moves.length - count)];
}
