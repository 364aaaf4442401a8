export const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

/** Adds to the count of one kind, and returns its new count. */
export function tally(counts: Record<string, number>, kind: string, count = 1): number {
  const total = (counts[kind] ?? 0) + count;
  counts[kind] = total;
  return total;
}

/** The items with equal keys, in the order in which each key first comes. */
export function grouped<Item>(items: Item[], keyOf: (item: Item) => unknown): [Item, ...Item[]][] {
  const groups = new Map<unknown, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

export const times = <Item>(count: number, item: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => item(index));
