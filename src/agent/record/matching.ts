// The assignment problem, with no knowledge of ECP. In pairing.ts an item is something that the
// agent wrote, and a slot is the message that it may answer.

/** A slot that an item could take, and what that would cost. */
export interface Option {
  slot: object;
  /** A whole number, so that sums are exact. */
  cost: number;
}

export interface Entry<Choice extends Option> {
  options: readonly Choice[];
  chosen: Choice;
}

interface Path<Choice extends Option> {
  cost: number;
  /**
   * The last move: the new item, or else the holder of the slot that `previous` ends in, takes this
   * option.
   */
  option: Choice;
  previous?: Path<Choice>;
}

/**
 * Gives each item a slot of its own, at the least total cost. Items come one at a time, and each
 * may move earlier ones along the cheapest augmenting path, as in the Hungarian method.
 */
export class Matching<Choice extends Option> {
  private readonly holders = new WeakMap<object, Entry<Choice>>();
  /**
   * A lower bound on the extra cost of moving a slot's holder to another slot. It only ever rises,
   * and lets later searches skip that slot.
   */
  private readonly prices = new WeakMap<object, number>();
  private readonly closed = new WeakSet<object>();

  /**
   * `fallback` has a slot that no other item can take. Returns the new item's entry, and the moves
   * of the others.
   */
  add(options: readonly Choice[], fallback: Choice) {
    const all = [...options, fallback];
    const moves: { from: Choice; to: Choice }[] = [];
    const { best, tried } = this.search(all, fallback);
    this.raisePrices(tried, best.cost);
    let path = best;
    for (; path.previous; path = path.previous) {
      const moved = this.holders.get(path.previous.option.slot);
      if (!moved) break;
      moves.push({ from: moved.chosen, to: path.option });
      moved.chosen = path.option;
      this.holders.set(path.option.slot, moved);
    }
    const entry: Entry<Choice> = { options: all, chosen: path.option };
    this.holders.set(path.option.slot, entry);
    return { entry, moves };
  }

  /**
   * Whatever holds the slot stays there, and nothing else will take it. This keeps the search
   * short.
   */
  close(slot: object): void {
    this.holders.delete(slot);
    this.closed.add(slot);
  }

  /** Finds the cheapest path to a free slot. `tried` has the paths that ended in a taken one. */
  private search(options: readonly Choice[], fallback: Choice) {
    let best: Path<Choice> = { cost: Infinity, option: fallback };
    const cheapest = new Map<object, Path<Choice>>();
    const queue: Path<Choice>[] = [];
    const reach = (path: Path<Choice>) => {
      const { slot } = path.option;
      if (!this.holders.has(slot)) {
        if (path.cost < best.cost && !this.closed.has(slot)) best = path;
      } else if (path.cost < (cheapest.get(slot)?.cost ?? Infinity)) {
        cheapest.set(slot, path);
        queue.push(path);
      }
    };
    for (const option of options) reach({ cost: option.cost, option });
    // The queue grows during this loop.
    for (const previous of queue) {
      const { slot } = previous.option;
      const holder = this.holders.get(slot);
      const isOutdated = cheapest.get(slot) !== previous;
      const canBeCheaper = previous.cost + this.priceOf(slot) < best.cost;
      if (!holder || isOutdated || !canBeCheaper) continue;
      for (const option of holder.options) {
        reach({ cost: previous.cost - holder.chosen.cost + option.cost, option, previous });
      }
    }
    return { best, tried: queue };
  }

  /** No tried path led to anything cheaper, so going on from it costs at least the difference. */
  private raisePrices(tried: Path<Choice>[], bestCost: number): void {
    for (const { option, cost } of tried) {
      this.prices.set(option.slot, Math.max(this.priceOf(option.slot), bestCost - cost));
    }
  }

  private priceOf(slot: object): number {
    return this.prices.get(slot) ?? 0;
  }
}
