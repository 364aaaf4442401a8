import type { CheckInfo, Violation } from "./check.js";

/** The fix of the rule's check, with what the judge had to add about this violation. */
export function fixFor(check: CheckInfo, { advice, fix = check.fix }: Violation): string {
  return advice === undefined ? fix : `${fix} ${advice}`;
}
