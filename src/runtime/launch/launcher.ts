import { setMaxListeners } from "node:events";
import { cpSync, lstatSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Context, WaitLength } from "../../core/context.js";
import { stepsIn } from "../case/model.js";
import type { Plan } from "../case/plan.js";
import { Overhead } from "../overhead.js";
import { observe } from "../record/observe.js";
import type { RuntimeRecord } from "../record/record.js";
import { isStep } from "../record/traffic.js";
import { launch } from "./launch.js";
import { Slots } from "./slots.js";

/** Added to the runtime's timeout when a verdict must hold on a busy machine. */
const LONG_WAIT_EXTRA_MS = 3000;

/** What the healthy run has shown of a runtime. */
export interface Traits {
  timeoutMs: number;
  takesAudit: boolean;
  takesBudget: boolean;
  givesReasons: boolean;
  countsEachStep: boolean;
}

interface Playing {
  wait: WaitLength;
  /** Goes ahead of the launches that are queued. */
  urgent?: boolean;
  timeoutMs?: number;
  budgetMs?: number | undefined;
}

/** Launches the runtime within the run's limits, and keeps count of the cost. */
export class Launcher {
  traits: Traits = { timeoutMs: 1000, takesAudit: true, takesBudget: true, givesReasons: false, countsEachStep: true };

  private readonly slots: Slots;
  private readonly closing = new AbortController();
  private readonly signal: AbortSignal;
  private readonly launches = new Set<Promise<unknown>>();
  private readonly overhead = new Overhead();
  private scratch: string | undefined;

  constructor(private readonly context: Context) {
    this.slots = new Slots(context.settings.jobs);
    this.signal = AbortSignal.any([context.signal, this.closing.signal]);
    setMaxListeners(0, this.signal);
  }

  /** The plan is chosen when its turn comes. Undefined if there is none by then, or --max-steps does not allow it. */
  async play(choose: () => Plan | undefined, playing: Playing): Promise<RuntimeRecord | undefined> {
    const slot = await this.slots.take(playing.urgent ?? false);
    try {
      this.signal.throwIfAborted();
      const plan = choose();
      if (!plan || !this.context.budget.take(stepsIn(plan))) return undefined;
      const launched = this.launch(plan, playing, () => slot.rest());
      this.launches.add(launched);
      return await launched.finally(() => this.launches.delete(launched));
    } finally {
      slot.release();
    }
  }

  /** Ends whatever still runs, and removes the scratch folder. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled(this.launches);
    if (this.scratch !== undefined) remove(this.scratch);
  }

  private async launch(plan: Plan, playing: Playing, onQuiet: () => void): Promise<RuntimeRecord> {
    const { settings, cost, budget, extras } = this.context;
    const hasLongWaits = playing.wait === "long";
    const { timeoutMs = this.traits.timeoutMs + (hasLongWaits ? LONG_WAIT_EXTRA_MS : 0) } = playing;
    this.scratch ??= realpathSync(mkdtempSync(join(tmpdir(), "ecp-conformance-")));
    const folder = join(this.scratch, `launch-${String(++cost.launches).padStart(3, "0")}`);
    if (plan.twice) cost.launches++;
    try {
      const launched = await launch(plan, {
        ...{ target: settings.target, cwd: settings.cwd, env: settings.env, idleLimitMs: settings.timeoutMs },
        ...{ folder, hasLongWaits, timeoutMs, onQuiet, signal: this.signal, asksForAudit: this.traits.takesAudit },
        llmJudge: settings.llmJudge,
        budgetMs: plan.budget === undefined ? playing.budgetMs : Math.round(plan.budget * timeoutMs),
      });
      const record = observe(launched, this.traits.givesReasons);
      const runs = plan.twice ? 2 : 1;
      cost.messages += runs * record.received.length;
      const sent = runs * record.received.filter(isStep).length;
      cost.steps += sent;
      budget.giveBack(stepsIn(plan) - sent);
      this.overhead.add(record);
      extras.overhead = this.overhead.figures;
      return record;
    } finally {
      if (settings.keepIn !== undefined) keep(folder, settings.keepIn);
      remove(folder);
    }
  }
}

function keep(folder: string, keepIn: string): void {
  cpSync(folder, join(keepIn, basename(folder)), { recursive: true, filter: (path) => !lstatSync(path).isFIFO() });
}

function remove(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
