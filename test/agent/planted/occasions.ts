// When a step goes wrong. `times` has the time in ms of each step so far, this one last.
import { createHash } from "node:crypto";

export const isDrawn = (share, ...seed) =>
  createHash("sha256").update(seed.join(" ")).digest().readUInt32BE() / 2 ** 32 < share;

function findsBucketEmpty(times, size, perSecond) {
  let tokens = size;
  let isEmpty = false;
  for (const [index, time] of times.entries()) {
    tokens = Math.min(size, tokens + (perSecond * (time - (times[index - 1] ?? time))) / 1000);
    isEmpty = tokens < 1;
    if (!isEmpty) tokens--;
  }
  return isEmpty;
}

function findsWindowFull(times, first, perSecond) {
  const secondOf = (time) => Math.floor(time / 1000);
  const limited = times.slice(first);
  return limited.filter((time) => secondOf(time) === secondOf(times.at(-1))).length > perSecond;
}

export const OCCASIONS = {
  /** The step with this number, counted across restarts. */
  step: ({ times }, number) => times.length === number,
  /** Independently, with this chance. */
  rate: ({ times }, share, seed) => isDrawn(share, seed, times.length),
  /** Three steps in a row, with this chance. */
  bursts: ({ times }, share, seed) => isDrawn(share, seed, Math.floor(times.length / 3)),
  bucket: ({ times }, size, perSecond) => findsBucketEmpty(times, size, perSecond),
  /** So many steps pass, and then so many in each second of the clock. */
  window: ({ times }, first, perSecond) => findsWindowFull(times, first, perSecond),
  outage: ({ times }, from, seconds) =>
    times.length >= from && times.at(-1) - times[from - 1] < 1000 * seconds,
  quota: ({ times }, steps) => times.length > steps,
  /** The step with this number in each process. */
  "step-of-process": ({ stepsOfProcess }, number) => stepsOfProcess === number,
  /** Every second step of a process, or every third. */
  every: ({ stepsOfProcess }, number) => stepsOfProcess % number === 0,
  /** Once the inputs since the last reset have more characters than this. */
  overflow: ({ conversation }, characters) => conversation.length > characters,
  /** An empty input. */
  empty: ({ input }) => input === "",
};
