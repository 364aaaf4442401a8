// Plays generated cases, for the suite and for the fuzzer.

import pLimit from "p-limit";
import { isEcpMethod, STEP } from "../protocol/ecp.js";
import { tally } from "../protocol/lists.js";
import type { Switches } from "./fuzz/features.js";
import { casesOfLife, type GeneratedCase } from "./fuzz/traffic.js";
import { Vocabulary } from "./fuzz/vocabulary.js";
import type { Task, Workers } from "./queue.js";
import { unplayed } from "./record/build.js";
import { stepsIn } from "./record/calls.js";
import type { AgentRecord } from "./record/record.js";
import type { AgentTrial, TestCase } from "./shared-session.js";
import type { Worker, WorkOptions } from "./worker.js";

/** The suite's generated cases have few steps, and nothing that a strict agent may die of. */
const IN_SUITE = {
  cases: 24,
  /** With those of the checks, an agent that passes takes at most 60. */
  steps: { stdio: 7, http: 1 },
  ruledOut: { hazards: false, longRuns: false, initializes: false } satisfies Partial<Switches>,
  /** Under a cap, this share of the steps that are left is kept for settling what they find. */
  keptShare: 1 / 3,
};

export interface Playing extends WorkOptions {
  start: TestCase["start"];
  /** The most steps that the case may keep. */
  mostSteps: number;
  /** Whether it keeps the triggers of checks that have failed, which may hide another fault. */
  keepsKnownFaults?: boolean;
  onRecord?: (record: AgentRecord) => void;
}

export class GeneratedCases {
  /** How many steps have been sent, and how many were left out for the cap. */
  readonly steps = { sent: 0, heldBack: 0 };
  /** One at a time, so that a finding is shrunk once, and with the processors to itself. */
  private readonly oneAtATime = pLimit(1);

  constructor(private readonly workers: Workers) {}

  async play(generated: GeneratedCase, worker: Worker, playing: Playing): Promise<void> {
    const { target, examiner } = this.workers;
    const { moves, messages } = this.playable(generated, playing);
    if (moves.length === 0 || !target.pay(moves)) return;
    const { start, onRecord } = playing;
    const testCase: TestCase = { moves, start, origin: "generated", where: generated.where };
    const trial = await worker.play(testCase, { ...playing, messages });
    if (!trial) return;
    onRecord?.(trial.record);
    this.cover(generated, trial);
    await this.oneAtATime(() => examiner.examine({ ...trial, wait: playing.wait }));
  }

  /** Leaves out what cannot be paid for, does not apply, or would only meet a known fault again. */
  private playable({ moves }: GeneratedCase, { mostSteps, keepsKnownFaults }: Playing) {
    const { target } = this.workers;
    const avoided = target.checks.filter(
      // A trigger that explains only one rule may be most of the traffic.
      (check) =>
        check.trigger &&
        !check.explains &&
        !keepsKnownFaults &&
        target.context.results.hasFailed(check),
    );
    if (avoided.length + target.unanswered.size === 0 && mostSteps === Infinity) return { moves };

    const dry = unplayed(moves, target.facts, true);
    const places = new Set(
      avoided.flatMap((check) => check.trigger?.(dry) ?? []).map(({ at }) => at),
    );
    let steps = 0;
    const sent = dry.exchanges.filter(({ at, calls, message }) => {
      const isSilent = calls.some(
        ({ method }) => method !== undefined && target.isUnanswered(method),
      );
      if (places.has(at) || isSilent) return false;
      const fits = steps + stepsIn(message) <= mostSteps;
      if (fits) steps += stepsIn(message);
      else this.steps.heldBack += stepsIn(message);
      return fits;
    });
    this.steps.sent += steps;
    return { moves: sent.map(({ move }) => move), messages: sent.map(({ message }) => message) };
  }

  private cover(generated: GeneratedCase, { record }: AgentTrial): void {
    const { coverage } = this.workers.target.context;
    tally(coverage.cases, generated.kind);
    for (const { kind, method = "", exchange } of record.calls) {
      let what: string = kind;
      if (exchange.message.isBatch) what = "item of a batch";
      else if (kind === "request") what = isEcpMethod(method) ? method : "unknown method";
      tally(coverage.messages, what);
    }
  }
}

/** The suite's generated cases. A seed gives the same ones, whichever workers play them. */
export function generatedTask(workers: Workers): Task {
  const { facts, context } = workers.target;
  const { settings, budget } = context;
  const generated = new GeneratedCases(workers);
  const life = { seed: settings.seed, number: 0, facts, vocabulary: new Vocabulary(false, []) };
  const cases = casesOfLife(life, IN_SUITE.ruledOut);
  const stepsInAll = settings.runs === undefined ? IN_SUITE.steps[facts.transport] : Infinity;
  let kept: number | undefined;
  return {
    name: "generated cases",
    tier: "hardened",
    start: "reset",
    methods: new Set([STEP]),
    steps: 0,
    cases: settings.runs ?? IN_SUITE.cases,
    async play(worker) {
      if (workers.target.lost !== undefined) return;
      const free = budget.left - budget.promised;
      kept ??= free === Infinity ? 0 : Math.floor(free * IN_SUITE.keptShare);
      const mostSteps = Math.max(0, Math.min(stepsInAll - generated.steps.sent, free - kept));
      await generated.play(cases.next().value, worker, {
        start: "reset",
        tier: "hardened",
        mostSteps,
      });
    },
  };
}
