import { isDeepStrictEqual } from "node:util";
import { passing } from "../../../suites/runtime/cases.js";
import { runtimeChecks } from "../../../suites/runtime/index.js";
import { partOf } from "../../protocol/runtime/observe.js";
import type { Plan } from "../../protocol/runtime/plan.js";
import { neverBegan, wasEscaped } from "../../protocol/runtime/progress.js";
import { callsOf, lastPlayed, type Seen } from "../../protocol/runtime/seen.js";
import type { Violation } from "../check.js";
import type { Pace } from "../context.js";
import type { Examiner } from "../examiner.js";
import type { Ledger } from "../ledger.js";
import { violationsOf } from "../oracle.js";
import type { Launcher } from "./launcher.js";
import { type Case, merged, provokes } from "./packing.js";

/** More cases than this that timed out unexpectedly are played again side by side, not one after another. */
const MOST_PATIENT_WAITS = 2;

export interface Programme {
  origin: "scripted" | "generated";
  /** Those of the cases that are still worth playing. */
  open(cases: Case[]): Case[];
  /** Has a record examined when its turn comes. */
  inTurn(examine: () => Promise<void>): Promise<void>;
  /** Told of each record that counts. */
  onSeen(seen: Seen): void;
  /** Told of cases for which --max-steps leaves no room. */
  onUnplayed?(cases: Case[]): void;
}

/** Plays cases in one launch and has each examined on its own. If one spoils the launch, plays the others without it. */
export class PackPlayer {
  constructor(
    private readonly launcher: Launcher,
    private readonly examiner: Examiner<Plan, Seen>,
    private readonly ledger: Ledger,
  ) {}

  /** Says whether anything was found that could explain an abort in a larger launch. */
  async play(offered: Case[], programme: Programme, urgent = false, pace: Pace = "hurried"): Promise<boolean> {
    let cases = offered;
    const seen = await this.launcher.play(() => merged((cases = programme.open(offered))), { pace, urgent });
    if (!seen) {
      programme.onUnplayed?.(cases);
      return true;
    }
    const again = async (packs: Case[][], how: Pace) =>
      (await Promise.all(packs.map((pack) => this.play(pack, programme, true, how)))).includes(true);

    // A scripted case must get its verdict, whereas a generated one is pursued only if it shows something.
    const doubted = new Set(seen.all.filter(({ doubt }) => doubt).map(({ at }) => caseAt(cases, at)));
    if (doubted.size > 0 && pace === "hurried" && programme.origin === "scripted") {
      const apart = doubted.size > MOST_PATIENT_WAITS ? cases.filter((each) => doubted.has(each)) : [];
      return again([cases.filter((each) => !apart.includes(each)), ...apart.map((each) => [each])], "patient");
    }
    // A wait for one agent looks like a wait for any other that is still stalling.
    if (cases.length > 1 && wasHeldUp(seen))
      return again(
        cases.map((each) => [each]),
        pace,
      );
    const isSpoiled = wasCutShort(seen);
    if (isSpoiled && cases.length > 1 && (await this.playApart(cases, seen, programme))) return true;
    programme.onSeen(seen);
    await programme.inTurn(() => this.examine(cases, seen, programme, isSpoiled));
    return isSpoiled || !isDeepStrictEqual(merged(cases), merged(offered));
  }

  private async playApart(cases: Case[], seen: Seen, programme: Programme): Promise<boolean> {
    const play = async (some: Case[]) => some.length > 0 && this.play(some, programme, true);
    const inHalves = (some: Case[]) => [some.slice(0, some.length >> 1), some.slice(some.length >> 1)].map(play);
    const culprit = caseAt(cases, lastPlayed(seen)?.at);
    // With all or nothing played, the journal does not say which case is to blame.
    if (!culprit || culprit === cases.at(-1)) return (await Promise.all(inHalves(cases))).includes(true);

    const others = cases.filter((each) => each !== culprit);
    const isKin = (each: Case) => each.owners.some((owner) => culprit.owners.includes(owner));
    const { scenarios } = culprit.plan;
    // A runtime that gives up quietly shows it only if there is a scenario to give up on.
    const alone = seen.aborted
      ? culprit
      : { ...culprit, plan: { ...culprit.plan, scenarios: [...scenarios, { steps: [passing] }] } };
    const withKin = async () => [await play([alone]), await play(others.filter(isKin))].includes(true);
    const rest = others.filter((each) => !isKin(each));
    // Where each abort costs the watchdog's whole wait, they had better overlap.
    return (await Promise.all([withKin(), ...(seen.launch.exit ? [play(rest)] : inHalves(rest))])).includes(true);
  }

  private async examine(cases: Case[], seen: Seen, programme: Programme, isSpoiled: boolean): Promise<void> {
    const { plan } = seen;
    const trial = { case: plan, transport: plan.transport, origin: programme.origin, fresh: false };
    const alone = (each: Case | undefined) => ({ case: each?.plan ?? plan, own: each?.owners[0] });
    if (cases.length === 1) {
      await this.examiner.examine({ ...trial, ...alone(cases[0]), seen, fresh: true });
      return;
    }
    let from = 0;
    for (const each of isSpoiled ? [] : cases) {
      const part = partOf(seen, each.plan, from);
      from += each.plan.scenarios.length;
      if (!this.isInBadCompany(part)) {
        await this.examiner.examine({ ...trial, seen: part, isolate: () => alone(each) });
        continue;
      }
      const again = await this.launcher.play(() => merged(programme.open([each])), { pace: "patient", urgent: true });
      if (again) await this.examiner.examine({ ...trial, ...alone(each), seen: again, fresh: true });
    }
    const isolate = ({ at }: Violation) => alone(caseAt(cases, at));
    await this.examiner.examine({ ...trial, seen: isSpoiled ? seen : { ...seen, scenarios: [] }, isolate });
  }

  /** Whether the part breaks a rule in a launch whose other parts are known to make the runtime go wrong. */
  private isInBadCompany(part: Seen): boolean {
    const failed = runtimeChecks.filter((check) => this.ledger.hasFailed(check));
    const isElsewhere = failed.some((check) => provokes(check, part.launch.plan) && !provokes(check, part.plan));
    return (
      isElsewhere && runtimeChecks.some((check) => !failed.includes(check) && violationsOf(check, part).length > 0)
    );
  }
}

function wasHeldUp(seen: Seen): boolean {
  return callsOf(seen).some((call) => wasEscaped(call, seen));
}

function wasCutShort(seen: Seen): boolean {
  return seen.aborted !== undefined || seen.all.some((scenario) => neverBegan(scenario, seen));
}

function caseAt(cases: Case[], scenario: number | undefined): Case | undefined {
  let end = 0;
  return scenario === undefined ? undefined : cases.find(({ plan }) => (end += plan.scenarios.length) > scenario);
}
