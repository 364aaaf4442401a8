import { sum } from "../protocol/lists.js";
import { UsageError } from "../system/errors.js";
import type { Roles } from "./context.js";
import type { RunOptions } from "./options.js";
import { isPrivateFile } from "./out.js";
import type { RunRequest } from "./run.js";
import { filesAt, readCases, type SavedCase } from "./saved-case.js";
import { toSettings } from "./settings.js";

const STEPS_OF_HEALTHY_RUN = 1;

/** Reads the saved cases, which decide the run's role and its default cap on steps. */
export async function replayRequestOf(
  paths: string[],
  { roles, options }: { roles: Roles; options: RunOptions },
  stepsIn: (saved: SavedCase) => number,
): Promise<RunRequest> {
  const all = await readCases(paths, roles);
  const role = options.role ?? all[0]?.role ?? "agent";
  const cases = all.filter((saved) => saved.role === role);
  const neededSteps = STEPS_OF_HEALTHY_RUN + sum(cases.map(stepsIn));
  const settings = toSettings("replay", { ...options, role }, neededSteps);
  if (cases.length === 0) throw new UsageError(`--role: none of the cases is for the ${role} role`);
  if (cases.length < all.length && !options.role) {
    throw new UsageError("the cases are for both roles; choose with --role");
  }
  const isPrivate =
    cases.some(({ mode }) => mode === "analyze") || paths.flatMap(filesAt).some(isPrivateFile);
  return { roles, settings, options, cases, isPrivate };
}
