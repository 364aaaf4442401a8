import { STEP } from "../../protocol/ecp.js";
import type { Manifest } from "../../validate/manifest.js";
import { messages, withPlantedWord } from "../case/messages.js";
import type { Move } from "../case/move.js";
import { type AgentTrial, SharedSession, type TestCase } from "../shared-session.js";
import type { AgentTarget } from "../target.js";
import { nothingPlayedOf, type SampledScenario, sampleOf } from "./sample.js";

/** Steps that are kept for trying cases again: a share of those that are free, up to a limit. */
const KEPT = { share: 1 / 5, most: 20 };
/** This many turns are enough to plant a word in. */
const FEW_TURNS = 4;
/** Each costs a whole --timeout, and the first has been reported. */
const MOST_STALLS = 3;
/** A dataset is left once this many agents have died of its rows. */
const MOST_LOSSES = 3;
/** How often a scenario is begun, if errors by chance keep its later turns from being played. */
const TRIES = 3;
/** After the id of the opening initialize. */
const FIRST_ID = 2;

/** Plays a manifest's scenarios as a runtime would: each on a fresh agent, step by step, up to the first error. */
export class ManifestRun {
  private readonly progress;
  private readonly kept: number;
  private stalls = 0;

  constructor(
    private readonly manifest: Manifest,
    private readonly target: AgentTarget,
    /** The steps that the scripted checks will need afterwards. */
    scriptedSteps: number,
  ) {
    const { budget } = target.context;
    budget.promised = scriptedSteps;
    this.kept = Math.min(
      KEPT.most,
      Math.floor(Math.max(0, budget.left - scriptedSteps) * KEPT.share),
    );
    this.progress = target.context.extras.evidence?.manifest ?? nothingPlayedOf(manifest);
  }

  async play(): Promise<void> {
    const { manifest, target } = this;
    const { budget, settings, emit, warnings } = target.context;
    const { needs } = manifest;
    if (needs.length > 0)
      await this.playWhole({ moves: [{ ...target.plain().initialize(), needs }], isBare: true });
    if (target.isUnanswered(STEP)) return;

    const sample = sampleOf(
      manifest.scenarios,
      Math.max(0, budget.left - budget.promised - this.kept),
      settings.seed,
    );
    for (const [index, scenario] of sample.entries()) {
      emit({
        type: "progress",
        phase: "checking",
        detail: `${index + 1}/${sample.length} ${scenario.where}`,
      });
      const send = messages(FIRST_ID, target.facts.input);
      const moves = scenario.steps.map(({ input, where }) => ({ ...send.step(input), where }));
      await (scenario.isDataset ? this.playDataset(moves) : this.playConversation(moves));
    }
    for (const testCase of stateCasesOf(sample, target)) {
      if (this.canAfford(target.stepsOf(testCase.moves))) await this.playWhole(testCase);
    }

    if (this.stalls >= MOST_STALLS)
      warnings.add(
        `${MOST_STALLS} steps of the manifest timed out, so its remaining scenarios were not played.`,
      );
    if (sample.length === 0 && manifest.scenarios.length > 0 && settings.maxSteps > 0)
      warnings.add(
        `--max-steps ${settings.maxSteps} leaves no steps for the manifest, after those of the checks.`,
      );
  }

  /** The rows do not depend on each other, so an error ends nothing, and another agent takes over from one that is lost. */
  private async playDataset(moves: Move[]): Promise<void> {
    let shared: SharedSession | undefined;
    let losses = 0;
    for (const [index, move] of moves.entries()) {
      if (losses >= MOST_LOSSES || !this.canAfford(1)) break;
      if (!shared?.isOpen) shared = await this.open();
      if (!shared) return;
      const trial = await this.playStep(shared, move);
      this.count(index);
      if (trial.record.ending) losses++;
      await this.target.triage.examine(trial);
      if (!shared.isOpen) this.target.release(shared.session);
    }
    if (shared) await this.close(shared);
  }

  private async playConversation(moves: Move[], examined = 0, triesLeft = TRIES): Promise<void> {
    // Confirmations may have used more steps than were kept for them.
    const shared = this.canAfford(moves.length) ? await this.open() : undefined;
    if (!shared) return;
    for (const [index, move] of moves.entries()) {
      // Confirming a failure ends an agent that cannot run beside another.
      if (!shared.isOpen) return this.playConversation(moves, index, triesLeft);
      if (!this.canAfford(1)) break;
      const trial = await this.playStep(shared, move);
      const isError = trial.record.replies.some(
        (reply) => reply.isError && reply.call.exchange.move === move,
      );
      const hasFailed = isError || !shared.isOpen;
      if (index >= examined) this.count(index);
      const { chanceErrors } = this.target.triage;
      // A turn means something only after those that led to it.
      if (index >= examined || hasFailed)
        await this.target.triage.examine({ ...trial, isolate: undefined, fresh: true });
      if (!hasFailed) continue;
      await this.close(shared);
      const isWorthRetrying =
        this.target.triage.chanceErrors > chanceErrors && triesLeft > 1 && index < moves.length - 1;
      return isWorthRetrying
        ? this.playConversation(moves, Math.max(examined, index + 1), triesLeft - 1)
        : undefined;
    }
    await this.close(shared);
  }

  private async playStep(shared: SharedSession, move: Move): Promise<AgentTrial> {
    this.target.context.budget.take(1);
    await shared.play({ moves: [move], where: move.where });
    const trial = shared.takeTrial();
    if (trial.record.ending?.cause === "stalled") this.stalls++;
    return trial;
  }

  private count(index: number): void {
    this.progress.steps.played++;
    if (index === 0) this.progress.scenarios.played++;
  }

  private async playWhole(testCase: TestCase): Promise<void> {
    const shared = await this.open(testCase.isBare);
    if (!shared || !this.target.pay(testCase.moves)) return;
    await shared.play(testCase);
    await this.close(shared);
  }

  private async open(isBare = false): Promise<SharedSession | undefined> {
    const { target } = this;
    if (target.lost !== undefined || this.stalls >= MOST_STALLS) return undefined;
    const shared = new SharedSession(await target.open(), target, "scripted", "normal");
    return isBare || (await shared.resume()) ? shared : undefined;
  }

  private async close(shared: SharedSession): Promise<void> {
    await this.target.triage.examine(await shared.close());
  }

  private canAfford(steps: number): boolean {
    // Half of what is kept is for errors in the scripted checks.
    return this.target.context.budget.canSpare(steps + this.kept / 2);
  }
}

/**
 * Some state is kept, and shown, only on the user's own paths. So the longest conversation is played with a word
 * planted in it, and after the state is cleared, backwards: a turn that asks then comes before the one that tells.
 */
function stateCasesOf(sample: SampledScenario[], { facts }: AgentTarget): TestCase[] {
  const [longest] = sample
    .filter(({ isDataset }) => !isDataset)
    .sort((a, b) => b.steps.length - a.steps.length);
  if (!longest || longest.steps.length < 2) return [];
  const inputs = longest.steps.slice(0, FEW_TURNS).map(({ input }) => input);
  const send = messages(FIRST_ID, facts.input);
  const clearings = facts.transport === "http" ? [send.reset, send.initialize] : [send.reset];
  return clearings.map((clear) => ({
    moves: [
      ...inputs.map((input) => send.step(withPlantedWord(input))),
      clear(),
      ...inputs.toReversed().map((input) => send.step(input)),
    ],
    where: `${longest.where}, with a word planted in its turns`,
  }));
}
