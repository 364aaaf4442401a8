/**
 * Waits for the promise, but no longer than `ms`. Says whether it settled in time. Throws if the
 * signal aborts.
 */
export async function within(
  ms: number,
  promise: Promise<unknown>,
  signal?: AbortSignal,
): Promise<boolean> {
  signal?.throwIfAborted();
  let finish: (inTime: boolean) => void = () => undefined;
  const finished = new Promise<boolean>((resolve) => {
    finish = resolve;
  });
  const settle = () => finish(true);
  const giveUp = () => finish(false);
  promise.then(settle, settle);
  // On a busy machine a timer can fire ahead of input that has already arrived; the immediate lets
  // that be read first.
  const timer = setTimeout(() => setImmediate(giveUp), Math.max(0, ms));
  signal?.addEventListener("abort", giveUp);

  const inTime = await finished;
  clearTimeout(timer);
  signal?.removeEventListener("abort", giveUp);
  signal?.throwIfAborted();
  return inTime;
}

export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await within(ms, new Promise(() => undefined), signal);
}
