import pLimit from "p-limit";
import type { Settings } from "../core/context.js";
import { isEcpMethod, STEP } from "../protocol/ecp.js";
import { tally } from "../protocol/lists.js";
import { counted } from "../report/text.js";
import { Incomplete } from "../system/errors.js";
import type { Move } from "./case/move.js";
import { Corpus } from "./fuzz/corpus.js";
import type { Switches } from "./fuzz/features.js";
import { casesOfLife, type GeneratedCase, lifespan } from "./fuzz/traffic.js";
import { Vocabulary } from "./fuzz/vocabulary.js";
import { unplayed } from "./record/build.js";
import type { Message } from "./record/message.js";
import { type AgentTrial, SharedSession } from "./shared-session.js";
import type { AgentTarget } from "./target.js";

/** The property phase of a suite run: one launch, few steps, and nothing that a strict agent may die of. */
const IN_SUITE = {
  cases: 24,
  steps: 10,
  ruledOut: { hazards: false, longRuns: false, initializes: false } satisfies Partial<Switches>,
};
/** Under a cap, this share of the steps is kept for finding out about failures. No case takes more of the rest. */
const KEPT_SHARE = { fuzz: 1 / 4, suite: 1 / 3 };
/** One life in this many also sends what has failed before, in case another fault hides behind it. */
const UNFILTERED_EVERY = 7;
/** With a manifest, one life in this many gets the usual traffic, and the others this many cases from its inputs. */
const WITH_MANIFEST = { usualEvery: 3, cases: 300 };

export async function playGenerated(target: AgentTarget): Promise<void> {
  const { settings, results, emit, coverage, cost, warnings, budget, extras } = target.context;
  const isFuzz = settings.mode === "fuzz";
  const deadline = performance.now() + (settings.fuzzMs ?? Infinity);
  const oneAtATime = pLimit(1);
  let casesLeft = settings.runs ?? (isFuzz ? Infinity : IN_SUITE.cases);
  const share = KEPT_SHARE[isFuzz ? "fuzz" : "suite"];
  const kept = budget.left === Infinity ? 0 : Math.floor(budget.left * share);
  let stepsLeft = isFuzz || settings.runs !== undefined ? Infinity : IN_SUITE.steps;
  let [nextLife, played, heldBack] = [0, 0, 0];
  const scenarios = isFuzz ? (settings.manifest?.scenarios ?? []) : [];
  const corpus = scenarios[0] && new Corpus(scenarios, settings, extras.evidence?.manifest);
  // Short waits are for speed, and only raise doubts about an agent that has proved to be slow now and then.
  const waitLength = () => (isFuzz && !extras.set_aside ? "short" : "normal");
  const hasTime = () => performance.now() < deadline && target.lost === undefined;

  /** Leaves out what cannot be paid for, does not apply, or would only run into a known fault again. */
  const playable = (moves: Move[], life: number): { moves: Move[]; messages?: Message[] } => {
    const mayRetry = isFuzz && life % UNFILTERED_EVERY === UNFILTERED_EVERY - 1;
    const avoided = target.checks.filter(
      (check) => check.trigger && !mayRetry && results.hasFailed(check),
    );
    const allowance = Math.min(
      stepsLeft,
      Math.max(0, budget.left - kept),
      Math.max(kept, budget.left * share),
    );
    if (avoided.length + target.unanswered.size === 0 && allowance === Infinity) return { moves };
    const dry = unplayed(moves, target.facts, true);
    const places = new Set(
      avoided.flatMap((check) => check.trigger?.(dry) ?? []).map(({ at }) => at),
    );
    let steps = 0;
    const sent = dry.exchanges.filter(({ at, calls }) => {
      const isSilent = calls.some(
        ({ method }) => method !== undefined && target.isUnanswered(method),
      );
      const needed = calls.filter(({ method }) => method === STEP).length;
      if (places.has(at) || isSilent) return false;
      const fits = steps + needed <= allowance;
      if (fits) steps += needed;
      else heldBack += needed;
      return fits;
    });
    stepsLeft -= steps;
    return { moves: sent.map(({ move }) => move), messages: sent.map(({ message }) => message) };
  };

  const examine = async (trial: AgentTrial, generated?: GeneratedCase) => {
    if (generated) {
      tally(coverage.cases, generated.kind);
      corpus?.learn(generated, trial.record);
    }
    for (const { kind, method, exchange } of trial.record.calls) {
      const what =
        kind !== "request" ? kind : isEcpMethod(method) ? (method ?? "") : "unknown method";
      tally(coverage.messages, exchange.message.isBatch ? "item of a batch" : what);
    }
    await oneAtATime(() => target.triage.examine(trial));
  };

  const planOf = (life: number, vocabulary: Vocabulary) => {
    const own = { seed: settings.seed, number: life, facts: target.facts, vocabulary };
    if (!isFuzz) return { span: casesLeft, cases: casesOfLife(own, IN_SUITE.ruledOut) };
    const usualLife =
      corpus && !corpus.isSpent && budget.left > kept
        ? (life + 1) / WITH_MANIFEST.usualEvery - 1
        : life;
    return corpus && !Number.isInteger(usualLife)
      ? { span: WITH_MANIFEST.cases, cases: corpus.casesOfLife(own) }
      : { span: lifespan(usualLife), cases: casesOfLife({ ...own, number: usualLife }, {}) };
  };

  const live = async (life: number) => {
    const vocabulary = new Vocabulary(settings.stubbed, corpus?.inputs ?? []);
    const { cases, span: wanted } = planOf(life, vocabulary);
    const span = Math.min(casesLeft, wanted);
    casesLeft -= span;
    let shared: SharedSession | undefined;
    for (let count = 0; count < span && hasTime(); count++) {
      const generated = cases.next().value;
      if (!generated) {
        casesLeft += span - count;
        break;
      }
      const isBare = generated.kind === "opening" && target.canRestart;
      const { moves, messages } = playable(generated.moves, life);
      if (moves.length === 0 || !target.pay(moves)) continue;
      if (!shared?.isOpen) {
        if (shared) target.release(shared.session);
        shared = new SharedSession(
          await target.open({ restart: isBare }),
          target,
          "generated",
          waitLength(),
        );
        if (!isBare && !(await shared.resume("normal"))) break;
      }
      await shared.play({ moves, isBare, where: generated.where }, { deadline, messages });
      const trial = shared.takeTrial();
      vocabulary.learn(trial.record);
      await examine(trial, generated);
      emit({
        type: "progress",
        phase: "fuzzing",
        detail: `${++played} cases, ${cost.messages} messages`,
      });
    }
    if (!shared) return;
    const trial = await shared.close();
    if (target.lost === undefined) await examine(trial);
  };

  const work = async () => {
    while (casesLeft > 0 && hasTime()) await live(nextLife++);
  };

  if (isFuzz && settings.jobs > 1) await tryParallel(target);
  const workers = Array.from({ length: isFuzz && target.runsInParallel ? settings.jobs : 1 }, work);
  await Promise.allSettled(workers);
  if (isFuzz)
    extras.held_back = [...heldBackBy(settings, heldBack), ...(corpus?.allowance?.notes() ?? [])];
  await Promise.all(workers);
  if (target.lost !== undefined && isFuzz) throw new Incomplete(target.lost);
  if (target.lost !== undefined) warnings.add(`The generated cases were cut short. ${target.lost}`);
}

function heldBackBy({ stubbed, maxSteps, manifest }: Settings, steps: number): string[] {
  const ifStubbed = "If the agent's model and tools are stand-ins, pass --stubbed";
  const cap = `${counted(steps, "generated step")} had to be left out, to stay within ${maxSteps} steps. Raise --max-steps to send more.`;
  const capped = stubbed ? cap : `${cap} ${ifStubbed}, which has no cap of its own.`;
  const unaltered = `The manifest's inputs were sent only as written. ${ifStubbed} to alter them too.`;
  return [...(steps > 0 ? [capped] : []), ...(manifest && !stubbed ? [unaltered] : [])];
}

/** The agent of the healthy run is still running, so one more that initializes proves that two can. */
async function tryParallel(target: AgentTarget): Promise<void> {
  if (target.facts.transport !== "stdio") return;
  const shared = new SharedSession(
    await target.open({ alongside: true }),
    target,
    "generated",
    "short",
  );
  const isInitialized = await shared.initialize();
  await target.releaseAll();
  target.runsInParallel = isInitialized;
}
