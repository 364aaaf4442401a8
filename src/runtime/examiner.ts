// Hands the engine each case's part of a launch, and what only the launch as a whole shows.

import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import type { Violation } from "../core/check.js";
import type { Context } from "../core/context.js";
import { type RuleViolation, violationsOf } from "../core/judge.js";
import type { Origin, Trial } from "../core/trial.js";
import { Engine } from "../core/verdict/engine.js";
import type { Plan } from "./case/plan.js";
import type { RuntimeCheck } from "./check.js";
import type { Launcher } from "./launch/launcher.js";
import { runtimePlayer } from "./player.js";
import { wasTooSlow } from "./record/doubt.js";
import type { RuntimeRecord } from "./record/record.js";
import { type Part, wasCutShort } from "./shared-launch.js";
import { viewOf } from "./view.js";

type RuntimeTrial = Trial<Plan, RuntimeRecord>;

export interface Examining {
  origin: Origin;
  /**
   * Has a record examined when its turn comes. `isWholeLaunch`: it is of a shared launch as a
   * whole.
   */
  inTurn(examine: () => Promise<unknown>, isWholeLaunch: boolean): Promise<unknown>;
  /** The launch aborted, and that has been traced to its case. */
  isAbortExplained?: boolean;
}

export class RuntimeExaminer {
  readonly player;
  private readonly engine: Engine<Plan, RuntimeRecord>;
  private readonly oneAtATime = pLimit(1);

  constructor(checks: readonly RuntimeCheck[], launcher: Launcher, context: Context) {
    this.player = runtimePlayer(launcher, context.signal);
    this.engine = new Engine({ checks, view: viewOf, player: this.player }, context);
  }

  /** For a launch of one case. */
  async examineAlone(record: RuntimeRecord, origin: Origin, owners?: RuntimeCheck[]) {
    await this.engine.examine({ ...trialOf(record, origin), fresh: true, owners });
  }

  async examineParts(parts: Part[], whole: RuntimeRecord, examining: Examining): Promise<void> {
    const last = parts.at(-1);
    if (!last) return;
    const examine = (more: Partial<RuntimeTrial>, isWholeLaunch = false) =>
      this.examineInTurn(
        { ...trialOf(whole, examining.origin), ...more },
        examining,
        isWholeLaunch,
      );
    if (last.record === whole) {
      await examine({ case: last.case.plan, owners: last.case.owners, fresh: true });
      return;
    }

    const partOf = ({ at, offending }: Violation) => {
      const isAboutWholeRun = at === 0 && offending === undefined;
      return isAboutWholeRun ? last : (parts.find(({ end }) => at < end) ?? last);
    };
    if (wasCutShort(whole) && !examining.isAbortExplained) {
      // No case alone has cut the run short, so it is nobody's own finding.
      await examine({ isolate: (violation) => ({ ...isolated(partOf(violation)), owners: [] }) });
      return;
    }

    // What a check's own case shows takes the fewest launches to settle, and is then known.
    const failing = parts.filter((part) => breaks(part.case.owners, part.record));
    const ofParts = [...new Set([...failing, ...parts])].map((part) =>
      examine({
        record: part.record,
        whole,
        wasTooSlow: part.isVoid,
        isolate: () => isolated(part),
      }),
    );
    const record = { ...whole, scenarios: [] };
    const isolate = (violation: Violation) => isolated(partOf(violation));
    await Promise.all([...ofParts, examine({ record, whole, isolate }, true)]);
  }

  private examineInTurn(trial: RuntimeTrial, examining: Examining, isWholeLaunch: boolean) {
    const isExplained = ({ violation }: RuleViolation<RuntimeRecord>) =>
      examining.isAbortExplained === true && violation.cause === "abort";
    return examining.inTurn(async () => {
      // Other launches' agents run in this process, and must be able to answer between two parts.
      await this.oneAtATime(() => setImmediate());
      await this.engine.examine(trial, isExplained);
    }, isWholeLaunch);
  }
}

function trialOf(record: RuntimeRecord, origin: Origin): RuntimeTrial {
  const { plan, launch, all } = record;
  return {
    record,
    case: plan,
    transport: plan.transport,
    origin,
    fresh: false,
    wait: launch.hasLongWaits ? "long" : "normal",
    // A request of a control run that is served late takes a reply that was meant for the run
    // itself.
    wasTooSlow: wasTooSlow(all, launch) || (plan.twice === true && !launch.hasLongWaits),
  };
}

function isolated(part: Part) {
  const { plan, owners } = part.case;
  return { case: plan, owners, offset: part.end - plan.scenarios.length };
}

export function breaks(checks: readonly RuntimeCheck[], record: RuntimeRecord): boolean {
  return checks.some((check) => violationsOf(check, record).length > 0);
}
