import pLimit from "p-limit";
import type { Features } from "../../fuzz/agent/features.js";
import { type GeneratedCase, lifeOf, lifespan } from "../../fuzz/agent/traffic.js";
import type { AgentCase, Move } from "../../protocol/agent/move.js";
import type { Seen } from "../../protocol/agent/record.js";
import { unplayed } from "../../protocol/agent/seen.js";
import { isEcpMethod, STEP } from "../../protocol/rpc.js";
import { Incomplete } from "../../errors.js";
import type { Examiner } from "../examiner.js";
import type { AgentCheck } from "./agent-check.js";
import { Company } from "./company.js";
import { whyLost } from "./control.js";
import type { AgentTarget } from "./target.js";

/** The property phase of a suite run: one launch, few steps, and nothing that a strict agent may die of. */
const IN_SUITE = {
  cases: 24,
  steps: 10,
  ruledOut: { hazards: false, longRuns: false, initializes: false } satisfies Partial<Features>,
};
/** One life in this many also sends what has failed before, in case another fault hides behind it. */
const UNFILTERED_EVERY = 7;

export async function playGenerated(
  checks: readonly AgentCheck[],
  target: AgentTarget,
  examiner: Examiner<AgentCase, Seen>,
): Promise<void> {
  const { settings, ledger, emit, coverage, cost, warnings } = target.context;
  const isFuzz = settings.mode === "fuzz";
  const deadline = performance.now() + (settings.fuzzMs ?? Infinity);
  const oneAtATime = pLimit(1);
  let casesLeft = settings.runs ?? (isFuzz ? Infinity : IN_SUITE.cases);
  let stepsLeft = isFuzz || settings.runs !== undefined ? Infinity : IN_SUITE.steps;
  let [nextLife, played] = [0, 0];
  const hasTime = () => performance.now() < deadline && target.lost === undefined;

  /** Leaves out what cannot be paid for, does not apply, or would only run into a known fault again. */
  const playable = (moves: Move[], life: number): Move[] => {
    const mayRetry = isFuzz && life % UNFILTERED_EVERY === UNFILTERED_EVERY - 1;
    const avoided = checks.filter((check) => check.stimulus && !mayRetry && ledger.hasFailed(check));
    const allowance = Math.min(stepsLeft, target.stepsLeft);
    if (avoided.length + target.unanswered.size === 0 && allowance === Infinity) return moves;
    const dry = unplayed(moves, target.facts, true);
    const places = new Set(avoided.flatMap((check) => check.stimulus?.(dry) ?? []).map(({ at }) => at));
    let steps = 0;
    const kept = dry.exchanges.filter(({ at, calls }) => {
      const isSilent = calls.some(({ method }) => method !== undefined && target.isUnanswered(method));
      const needed = calls.filter(({ method }) => method === STEP).length;
      const isKept = !places.has(at) && !isSilent && steps + needed <= allowance;
      steps += isKept ? needed : 0;
      return isKept;
    });
    stepsLeft -= steps;
    return kept.map(({ move }) => move);
  };

  const examine = async (company: Company, generated?: GeneratedCase) => {
    const trial = company.takeTrial();
    if (generated) tally(coverage.cases, generated.kind);
    for (const { kind, method, exchange } of trial.seen.calls) {
      const what = kind !== "request" ? kind : isEcpMethod(method) ? (method ?? "") : "unknown method";
      tally(coverage.messages, exchange.message.isBatch ? "item of a batch" : what);
    }
    await oneAtATime(() => examiner.examine(trial));
  };

  const live = async (life: number, span: number) => {
    const cases = lifeOf(settings.seed, life, target.facts, isFuzz ? {} : IN_SUITE.ruledOut);
    let company: Company | undefined;
    for (let count = 0; count < span && hasTime(); count++) {
      const generated = cases.next().value;
      const isBare = generated.kind === "opening" && target.canRestart;
      const moves = playable(generated.moves, life);
      if (moves.length === 0 || !target.pay(moves)) continue;
      if (!company?.isOpen) {
        if (company) target.release(company.session);
        company = new Company(await target.open({ restart: isBare }), target, "generated", "hurried");
        if (!isBare && !(await company.initialize("steady"))) {
          target.lost = whyLost(target);
          if (target.canRestart) await examine(company);
          break;
        }
      }
      await company.play({ moves, isBare }, deadline);
      await examine(company, generated);
      emit({ type: "progress", phase: "fuzzing", detail: `${++played} cases, ${cost.messages} messages` });
    }
    if (!company) return;
    await company.session.roundOff("hurried");
    await company.session.drain();
    target.release(company.session);
    if (target.lost === undefined) await examine(company);
  };

  const work = async () => {
    while (casesLeft > 0 && hasTime()) {
      const span = Math.min(casesLeft, isFuzz ? lifespan(nextLife) : casesLeft);
      casesLeft -= span;
      await live(nextLife++, span);
    }
  };

  if (isFuzz && settings.jobs > 1) await tryParallel(target);
  const workers = Array.from({ length: isFuzz && target.runsInParallel ? settings.jobs : 1 }, work);
  await Promise.allSettled(workers);
  await Promise.all(workers);
  if (target.lost !== undefined && isFuzz) throw new Incomplete(target.lost);
  if (target.lost !== undefined) warnings.add(`The generated cases were cut short. ${target.lost}`);
}

/** The agent of the control exchange is still running, so one more that initializes proves that two can. */
async function tryParallel(target: AgentTarget): Promise<void> {
  if (target.facts.transport !== "stdio") return;
  const company = new Company(await target.open({ alongside: true }), target, "generated", "hurried");
  const isInitialized = await company.initialize();
  await target.releaseAll();
  target.runsInParallel = isInitialized;
}

function tally(counts: Record<string, number>, kind: string): void {
  counts[kind] = (counts[kind] ?? 0) + 1;
}
