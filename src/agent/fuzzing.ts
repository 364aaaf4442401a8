// The fuzzer's run: each worker plays one life of the agent after another.

import type { Settings } from "../core/context.js";
import { counted } from "../report/text.js";
import { Incomplete } from "../system/errors.js";
import { Corpus } from "./fuzz/corpus.js";
import { casesOfLife, type GeneratedCase, type Life, lifespan } from "./fuzz/traffic.js";
import { Vocabulary } from "./fuzz/vocabulary.js";
import { GeneratedCases } from "./generated.js";
import { runWorkers, type Workers } from "./queue.js";
import type { TestCase } from "./shared-session.js";
import type { Worker } from "./worker.js";

/** Under a cap, this share of the steps is kept for settling failures. No case takes more. */
const KEPT_SHARE = 1 / 4;
/** One life in this many also sends what has failed before, in case another fault hides behind it. */
const UNFILTERED_EVERY = 7;
/** With a manifest, one life in so many gets the usual traffic. The others get its inputs. */
const WITH_MANIFEST = { usualEvery: 3, cases: 300 };

export class Fuzzing {
  private readonly generated: GeneratedCases;
  private readonly corpus: Corpus | undefined;
  private readonly deadline: number;
  private readonly keptSteps: number;
  private casesLeft: number;
  private lives = 0;
  private played = 0;

  constructor(private readonly workers: Workers) {
    const { settings, budget, extras } = workers.target.context;
    const scenarios = settings.manifest?.scenarios ?? [];
    this.generated = new GeneratedCases(workers);
    this.corpus = scenarios[0] && new Corpus(scenarios, settings, extras.evidence?.manifest);
    this.deadline = performance.now() + (settings.fuzzMs ?? Infinity);
    this.keptSteps = budget.left === Infinity ? 0 : Math.floor(budget.left * KEPT_SHARE);
    this.casesLeft = settings.runs ?? Infinity;
  }

  async run(): Promise<void> {
    const { target } = this.workers;
    const { settings, extras } = target.context;
    try {
      await runWorkers(this.workers, async (worker) => {
        if (this.casesLeft <= 0 || !this.hasTime()) return false;
        await this.playLife(this.lives++, worker);
        return true;
      });
    } finally {
      const ofManifest = this.corpus?.allowance?.notes() ?? [];
      extras.held_back = [...heldBackBy(settings, this.generated.steps.heldBack), ...ofManifest];
    }
    if (target.lost !== undefined) throw new Incomplete(target.lost);
  }

  private hasTime(): boolean {
    return performance.now() < this.deadline && this.workers.target.lost === undefined;
  }

  private async playLife(number: number, worker: Worker): Promise<void> {
    const { corpus } = this;
    const { context, facts, canRestart } = this.workers.target;
    const { settings, cost, extras, emit } = context;
    const vocabulary = new Vocabulary(settings.stubbed, corpus?.inputs ?? []);
    const plan = this.planOf({ seed: settings.seed, number, facts, vocabulary });
    const span = Math.min(this.casesLeft, plan.span);
    this.casesLeft -= span;
    await worker.drain();

    let start: TestCase["start"] = "scenario";
    for (let count = 0; count < span && this.hasTime(); count++) {
      const generated = plan.cases.next().value;
      if (!generated) {
        this.casesLeft += span - count;
        break;
      }
      if (generated.kind === "opening" && canRestart) {
        await worker.close();
        start = "bare";
      }
      await this.generated.play(generated, worker, {
        start,
        // Short waits are for speed, and would only raise doubts about an agent that is ever slow.
        wait: extras.set_aside ? "normal" : "short",
        deadline: this.deadline,
        mostSteps: this.mostSteps(),
        keepsKnownFaults: number % UNFILTERED_EVERY === UNFILTERED_EVERY - 1,
        onRecord: (record) => {
          vocabulary.learn(record);
          corpus?.learn(generated, record);
        },
      });
      start = "as-is";
      const detail = `${++this.played} cases, ${cost.messages} messages`;
      emit({ type: "progress", phase: "fuzzing", detail });
    }
  }

  private planOf(life: Life): { span: number; cases: Iterator<GeneratedCase, undefined> } {
    const { corpus } = this;
    const { budget } = this.workers.target.context;
    let { number } = life;
    if (corpus && !corpus.isSpent && budget.left > this.keptSteps) {
      const isUsual = (number + 1) % WITH_MANIFEST.usualEvery === 0;
      if (!isUsual) return { span: WITH_MANIFEST.cases, cases: corpus.casesOfLife(life) };
      number = Math.floor(number / WITH_MANIFEST.usualEvery);
    }
    return { span: lifespan(number), cases: casesOfLife({ ...life, number }, {}) };
  }

  private mostSteps(): number {
    const { left } = this.workers.target.context.budget;
    return Math.max(
      0,
      Math.min(left - this.keptSteps, Math.max(this.keptSteps, left * KEPT_SHARE)),
    );
  }
}

function heldBackBy({ stubbed, maxSteps, manifest }: Settings, steps: number): string[] {
  const ifStubbed = "If the agent's model and tools are stand-ins, pass --stubbed";
  const notes: string[] = [];
  if (steps > 0) {
    const cap = `${counted(steps, "generated step")} had to be left out, to stay within ${maxSteps} steps. Raise --max-steps to send more.`;
    notes.push(stubbed ? cap : `${cap} ${ifStubbed}, which has no cap of its own.`);
  }
  if (manifest && !stubbed) {
    notes.push(`The manifest's inputs were sent only as written. ${ifStubbed} to alter them too.`);
  }
  return notes;
}
