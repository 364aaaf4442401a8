import { rank, type Tier, TIERS } from "../report/tiers.js";
import { UsageError } from "../system/errors.js";
import type { CheckInfo } from "./check.js";
import type { Settings } from "./context.js";
import type { SavedCase } from "./saved-case.js";

export interface Selection {
  checks: CheckInfo[];
  required: Tier;
}

export function select(all: readonly CheckInfo[], settings: Settings): Selection {
  const matching = (flag: "only" | "skip") =>
    settings[flag].flatMap((pattern) => {
      const matches = all.filter(({ id }) => globToRegExp(pattern).test(id));
      if (matches.length > 0) return matches;
      throw new UsageError(
        `--${flag}: ${pattern} matches no ${settings.role} check; "ecp-conformance list" shows the ids`,
      );
    });
  const wanted = matching("only");
  const unwanted = matching("skip");
  const checks = all.filter(
    (check) => (wanted.length === 0 || wanted.includes(check)) && !unwanted.includes(check),
  );
  const lowest = TIERS.find((tier) => checks.some((check) => check.tier === tier));
  if (!lowest) throw new UsageError("--only and --skip leave no check to run");
  // Someone who asks for hardened checks alone wants the exit code to be about them.
  return { checks, required: higher(settings.required, lowest) };
}

/** A saved case fails the replay whatever its tier. Other checks count as far as they are required. */
export function selectForReplay({ checks, required }: Selection, cases: SavedCase[]): Selection {
  const counted = checks.filter(
    ({ id, tier }) => rank(tier) <= rank(required) || cases.some(({ check }) => check === id),
  );
  return { checks: counted, required: counted.map(({ tier }) => tier).reduce(higher, required) };
}

function higher(a: Tier, b: Tier): Tier {
  return rank(a) >= rank(b) ? a : b;
}

export function globToRegExp(glob: string): RegExp {
  const source = glob.replace(/\*+|[^\w-]/g, (part) => {
    if (part.startsWith("*")) return ".*";
    return part === "?" ? "." : `\\${part}`;
  });
  return new RegExp(`^${source}$`);
}
