export const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

export const tally = (counts: Record<string, number>, kind: string, count = 1): number =>
  (counts[kind] = (counts[kind] ?? 0) + count);
