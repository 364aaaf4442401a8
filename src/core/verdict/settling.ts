import type { Check } from "../check.js";
import type { RuleViolation } from "../judge.js";
import type { Player } from "../trial.js";
import type { Provider } from "./provider.js";
import type { Replays } from "./replays.js";

/** What is needed to settle one violation. */
export interface Settling<Case, Recorded> {
  replays: Replays<Case, Recorded>;
  /** Left out for a recording. */
  player: Player<Case, Recorded> | undefined;
  provider: Provider;
  /** The checks whose trigger stands beside the violation, the likeliest first. */
  suspectsOf(found: RuleViolation<Recorded>): Check<Recorded>[];
  /** The check of the most basic rule that the violation breaks. */
  basicRuleOf(found: RuleViolation<Recorded>): Check<Recorded>;
  /** Told of triggers without which the violation showed all the same. */
  onInnocent(triggers: Check<Recorded>[]): void;
  /** The fuzzer made the case, so it has much in it that does not matter. */
  isGenerated: boolean;
}
