/** Wrong options or a bad input file. The message is one line for the user; the command exits 2. */
export class UsageError extends Error {
  override name = "UsageError";
}

/** The run cannot go on, through no proven fault of the target. The report says why; the command exits 3. */
export class Incomplete extends Error {
  override name = "Incomplete";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
