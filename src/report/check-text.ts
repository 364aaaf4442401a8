// What every format says of a check, apart from its failures.
import type { CheckResult } from "./schema.js";

export function ruleLine({ level, source, text }: CheckResult["rule"]): string {
  return `${text} (${level}, ${source})`;
}

/** Most passes need no words. That of a replay says how many tries it rests on. */
export function remarkOnPass({ status, message }: CheckResult): string | undefined {
  return status === "pass" && message !== "ok" ? message : undefined;
}

export function flakyLine({ repeats }: CheckResult): string | undefined {
  return repeats?.flaky ? `passed ${repeats.passed} of ${repeats.of} runs` : undefined;
}

export function knownLine({ known }: CheckResult): string | undefined {
  return known && `${known.flaky ? "(flaky) " : ""}${known.reason || "in the baseline, with no reason given"}`;
}
