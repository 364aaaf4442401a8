/** Waits for the promise, but no longer than `ms`. Says whether it settled in time. Throws if the signal aborts. */
export async function within(
  ms: number,
  promise: Promise<unknown>,
  signal?: AbortSignal,
): Promise<boolean> {
  signal?.throwIfAborted();
  let release: (inTime: boolean) => void = () => undefined;
  const giveUp = () => release(false);
  // On a busy machine a timer can fire ahead of input that has already arrived; the immediate lets that be read first.
  const timer = setTimeout(() => setImmediate(giveUp), Math.max(0, ms));
  signal?.addEventListener("abort", giveUp);
  const inTime = await new Promise<boolean>((resolve) => {
    release = resolve;
    const settle = () => resolve(true);
    promise.then(settle, settle);
  });
  clearTimeout(timer);
  signal?.removeEventListener("abort", giveUp);
  signal?.throwIfAborted();
  return inTime;
}

export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await within(ms, new Promise(() => undefined), signal);
}
