// Plays a manifest's scenarios as a runtime would: each on a fresh agent, up to the first error.

import { stepsOfExperiment } from "../../core/verdict/experiment.js";
import { INITIALIZE, STEP } from "../../protocol/ecp.js";
import { sum } from "../../protocol/lists.js";
import type { Manifest } from "../../validate/manifest.js";
import { messages } from "../case/messages.js";
import type { Move } from "../case/move.js";
import type { Task, Workers } from "../queue.js";
import { errorOfStep, hasError } from "../record/errors.js";
import type { AgentTrial, TestCase } from "../shared-session.js";
import type { Worker } from "../worker.js";
import { nothingPlayedOf, type SampledScenario, sampleOf } from "./sample.js";
import { pauseCaseOf, stateCasesOf } from "./state-cases.js";

/** Steps that are kept for trying cases again: a share of those that are free, up to a limit. */
const KEPT = { share: 1 / 5, most: 30 };
/** Each costs a whole --timeout, and the first has been reported. */
const MOST_STALLS = 3;
/** A dataset is left once this many agents have died of its rows. */
const MOST_LOSSES = 3;
/** So many scenarios that pause are played again, with a reset at the pause. */
const MOST_PAUSES = 2;
/** After the id of the opening initialize. */
const FIRST_ID = 2;

export class ManifestRun {
  private readonly progress;
  private stalls = 0;
  private pauses = 0;
  private sampledSteps = 0;
  /** The conversation that the cases on state are made from. */
  private longest: SampledScenario | undefined;

  constructor(
    private readonly manifest: Manifest,
    private readonly workers: Workers,
  ) {
    const { extras } = workers.target.context;
    this.progress = extras.evidence?.manifest ?? nothingPlayedOf(manifest);
  }

  /** Its sample takes the steps that are not promised to the checks' own cases. */
  tasks(): Task[] {
    const { manifest } = this;
    const { target } = this.workers;
    const { budget, settings, warnings } = target.context;
    const tasks = manifest.needs.length > 0 ? [this.capabilitiesTask()] : [];
    if (target.isUnanswered(STEP)) return tasks;

    const free = Math.max(0, budget.left - budget.promised);
    const kept = Math.min(KEPT.most, Math.floor(free * KEPT.share));
    const sample = sampleOf(manifest.scenarios, free - kept, settings.seed);
    this.sampledSteps = sum(sample.map(({ steps }) => steps.length));
    [this.longest] = sample
      .filter(({ isDataset }) => !isDataset)
      .sort((a, b) => b.steps.length - a.steps.length);
    if (sample.length === 0 && manifest.scenarios.length > 0 && settings.maxSteps > 0) {
      warnings.add(
        `--max-steps ${settings.maxSteps} leaves no steps for the manifest, after those of the checks.`,
      );
    }
    return [...tasks, ...sample.map((scenario) => this.scenarioTask(scenario))];
  }

  private capabilitiesTask(): Task {
    const moves = [{ ...this.workers.target.plain().initialize(), needs: this.manifest.needs }];
    return {
      name: "the manifest's capabilities",
      tier: "core",
      start: "bare",
      methods: new Set([INITIALIZE]),
      steps: 0,
      cases: 1,
      play: async (worker) => {
        const trial = await worker.play({ moves, origin: "scripted", start: "bare" });
        if (trial) await this.workers.examiner.examine(trial);
      },
    };
  }

  private scenarioTask(scenario: SampledScenario): Task {
    const send = messages(FIRST_ID, this.workers.target.facts.input);
    const moves = scenario.steps.map(({ input, where }) => ({ ...send.step(input), where }));
    return {
      name: scenario.where,
      tier: "core",
      start: "scenario",
      methods: new Set([STEP]),
      steps: moves.length,
      cases: 1,
      play: async (worker) => {
        if (scenario.isDataset) return this.playDataset(moves, worker);
        const played = await this.playConversation(moves, worker);
        if (!played || played.record.ending) return;
        // These come afterwards, so that a fault of the scenario is reported at the user's own step.
        await this.resetAtPause(played, worker);
        if (scenario === this.longest) await this.plantWord(scenario, worker);
      },
    };
  }

  private async playConversation(moves: Move[], worker: Worker): Promise<AgentTrial | undefined> {
    if (!this.pay(moves.length)) return undefined;
    const testCase: TestCase = { moves, origin: "scripted", start: "scenario" };
    let counted = 0;
    const onTrial = (trial: AgentTrial) => {
      const sent = trial.newCalls.filter(({ method }) => method === STEP).length;
      while (counted < sent) this.count(counted++);
      this.noteStall(trial);
    };
    return worker.playToItsEnd(testCase, { tier: "core", endsAt: hasError, onTrial });
  }

  private async resetAtPause({ newCalls }: AgentTrial, worker: Worker): Promise<void> {
    const { target } = this.workers;
    const scenario = newCalls.filter(({ method }) => method === STEP);
    const testCase = pauseCaseOf(scenario, target.facts);
    if (!testCase || this.pauses >= MOST_PAUSES) return;
    const steps = target.stepsOf(testCase.moves);
    // A case that could not be settled would block the run.
    if (!this.canSpare(steps + stepsOfExperiment(steps)) || !this.pay(steps)) return;
    this.pauses++;
    await worker.playToItsEnd(testCase, { tier: "hardened" });
  }

  private async plantWord(scenario: SampledScenario, worker: Worker): Promise<void> {
    const { target } = this.workers;
    for (const testCase of stateCasesOf(scenario, target.facts)) {
      const steps = target.stepsOf(testCase.moves);
      if (!this.canSpare(steps) || !this.pay(steps)) return;
      await worker.playToItsEnd(testCase, { tier: "hardened" });
    }
  }

  /** The rows do not depend on each other, so an error ends nothing. */
  private async playDataset(moves: Move[], worker: Worker): Promise<void> {
    let losses = 0;
    let start: TestCase["start"] = "scenario";
    for (const [index, move] of moves.entries()) {
      if (losses >= MOST_LOSSES || !this.pay(1)) break;
      const row: TestCase = { moves: [move], origin: "scripted", start, where: move.where };
      const trial = await worker.play(row, { tier: "core", hasMore: true });
      if (!trial) return;
      this.count(index);
      this.noteStall(trial);
      if (trial.record.ending) losses++;
      // After an error, only a reset makes the agent owe results again.
      start = trial.newCalls.some(errorOfStep) ? "reset" : "as-is";
      await this.workers.examiner.examine(trial);
    }
  }

  private count(stepIndex: number): void {
    this.progress.steps.played++;
    if (stepIndex === 0) this.progress.scenarios.played++;
  }

  private noteStall({ record }: AgentTrial): void {
    if (record.ending?.cause !== "stalled" || ++this.stalls !== MOST_STALLS) return;
    this.workers.target.context.warnings.add(
      `${MOST_STALLS} steps of the manifest timed out, so its remaining scenarios were not played.`,
    );
  }

  /** The scenarios that are still to come get their steps first. */
  private canSpare(steps: number): boolean {
    const forScenarios = this.sampledSteps - this.progress.steps.played;
    return this.workers.target.context.budget.canSpare(forScenarios + steps);
  }

  /** Settling failures may have used more steps than were kept for it. */
  private pay(steps: number): boolean {
    const { lost, context } = this.workers.target;
    if (lost !== undefined || this.stalls >= MOST_STALLS) return false;
    return context.budget.canSpare(steps) && context.budget.take(steps);
  }
}
