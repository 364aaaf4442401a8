/** Options for a test that needs a program: it skips if that is missing, except under CI, where it must fail. */
export function needs(found, advice) {
  if (!found && process.env.CI) throw new Error(advice);
  return { skip: found ? false : advice };
}
