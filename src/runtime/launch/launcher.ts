import { setMaxListeners } from "node:events";
import { cpSync, lstatSync, mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Context, WaitLength } from "../../core/context.js";
import { stepsIn } from "../case/model.js";
import type { Plan } from "../case/plan.js";
import { Overhead } from "../overhead.js";
import { wasTooSlow } from "../record/doubt.js";
import type { Launch } from "../record/launch.js";
import { observe } from "../record/observe.js";
import type { RuntimeRecord } from "../record/record.js";
import { isStep, receivedIn } from "../record/traffic.js";
import { placeholdersIn } from "./command.js";
import { Extensions } from "./extensions.js";
import { helpOf, launch } from "./launch.js";
import { Slots } from "./slots.js";
import { dummyKeys } from "./stand-in-judge.js";

/** Added to the runtime's timeout when a verdict must hold on a busy machine. */
const LONG_WAIT_EXTRA_MS = 3000;
/** Added in its place once the fault agents have been too slow even for that. */
const SLOW_MACHINE_EXTRA_MS = 11_000;

/** What the healthy run has shown of a runtime. */
export interface Traits {
  timeoutMs: number;
  takesAudit: boolean;
  takesBudget: boolean;
  givesReasons: boolean;
  countsEachStep: boolean;
}

export interface Playing {
  wait: WaitLength;
  /** Goes ahead of the launches that are queued. */
  urgent?: boolean;
  timeoutMs?: number | undefined;
  budgetMs?: number | undefined;
}

/** Launches the runtime within the run's limits, and keeps count of the cost. */
export class Launcher {
  traits: Traits = {
    timeoutMs: 1000,
    takesAudit: true,
    takesBudget: true,
    givesReasons: false,
    countsEachStep: true,
  };
  /** For a launch that others depend on, and that a busy machine must not fail. */
  readonly ampleTimeoutMs: number;

  private readonly slots: Slots;
  private readonly closing = new AbortController();
  private readonly overhead = new Overhead();
  private readonly options;
  private scratch: string | undefined;
  private folders = 0;
  private longWaitExtraMs = LONG_WAIT_EXTRA_MS;
  private help: Promise<string> | undefined;

  private readonly extensions = new Extensions({
    launch: (plan, timeout) => {
      const timeoutMs = timeout === "ample" ? this.ampleTimeoutMs : undefined;
      return this.launchInTurn(() => plan, { wait: "long", urgent: true, timeoutMs });
    },
    reads: (variable) => this.isKnownToRead(variable),
  });

  constructor(private readonly context: Context) {
    const {
      target,
      cwd,
      env,
      llmJudge,
      auditGlob,
      jobs,
      timeoutMs,
      runtimeTimeoutMs = 0,
    } = context.settings;
    const signal = AbortSignal.any([context.signal, this.closing.signal]);
    setMaxListeners(0, signal);
    this.slots = new Slots(jobs);
    this.ampleTimeoutMs = Math.max(1000 * Math.ceil(timeoutMs / 1000), runtimeTimeoutMs);
    this.options = {
      target,
      cwd,
      llmJudge,
      auditGlob,
      signal,
      idleLimitMs: timeoutMs,
      onStart: () => context.cost.launches++,
      env: { ...env, ...(llmJudge && dummyKeys(env)) },
    };
  }

  /**
   * The plan is chosen when its turn comes. Undefined if there is none by then, or --max-steps does
   * not allow it.
   */
  async play(choose: () => Plan | undefined, playing: Playing): Promise<RuntimeRecord | undefined> {
    const launched = await this.launchInTurn(choose, playing);
    if (!launched) return undefined;
    const lacksExtension = await this.extensions.areLackingIn(launched);
    if (lacksExtension === undefined) return undefined;
    const record = observe({ ...launched, lacksExtension }, this.traits.givesReasons);
    if (launched.hasLongWaits && wasTooSlow(record.all, launched)) {
      this.longWaitExtraMs = SLOW_MACHINE_EXTRA_MS;
    }
    this.overhead.add(record);
    this.context.extras.overhead = this.overhead.figures;
    return record;
  }

  /** Ends whatever still runs, and removes the scratch folder. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled(this.slots.underWay);
    if (this.scratch !== undefined) await remove(this.scratch);
  }

  private async isKnownToRead(variable: string): Promise<boolean> {
    // A target with placeholders is given a variable only if it relies on it.
    if (placeholdersIn(this.options.target).length > 0) return true;
    this.help ??= this.slots.run(true, () => helpOf(this.options));
    return (await this.help).includes(variable);
  }

  private launchInTurn(
    choose: () => Plan | undefined,
    playing: Playing,
  ): Promise<Launch | undefined> {
    return this.slots.run(playing.urgent ?? false, async (onQuiet) => {
      this.options.signal.throwIfAborted();
      const plan = choose();
      if (!plan || !this.context.budget.take(stepsIn(plan))) return undefined;
      return this.launch(plan, playing, onQuiet);
    });
  }

  private async launch(plan: Plan, playing: Playing, onQuiet: () => void): Promise<Launch> {
    const { settings, cost, budget } = this.context;
    const hasLongWaits = playing.wait === "long";
    const usualMs = this.traits.timeoutMs + (hasLongWaits ? this.longWaitExtraMs : 0);
    const timeoutMs = Math.max(playing.timeoutMs ?? usualMs, 1000 * (plan.leastTimeout ?? 0));
    const folder = this.nextFolder();
    try {
      const launched = await launch(plan, {
        ...this.options,
        folder,
        hasLongWaits,
        timeoutMs,
        asksForAudit: this.traits.takesAudit,
        onQuiet,
        emitTraffic: settings.verbose ? this.context.emit : undefined,
        budgetMs:
          plan.budget === undefined ? playing.budgetMs : Math.round(plan.budget * timeoutMs),
      });
      const received = [launched.earlier?.journal ?? [], launched.journal].flatMap(receivedIn);
      const sent = received.filter(isStep).length;
      cost.messages += received.length;
      cost.steps += sent;
      budget.giveBack(stepsIn(plan) - sent);
      return launched;
    } finally {
      if (settings.keepIn !== undefined) keep(folder, settings.keepIn);
      await remove(folder);
    }
  }

  private nextFolder(): string {
    this.scratch ??= realpathSync(mkdtempSync(join(tmpdir(), "ecp-conformance-")));
    this.folders++;
    return join(this.scratch, `launch-${String(this.folders).padStart(3, "0")}`);
  }
}

function keep(folder: string, keepIn: string): void {
  cpSync(folder, join(keepIn, basename(folder)), {
    recursive: true,
    filter: (path) => !lstatSync(path).isFIFO(),
  });
}

const remove = (folder: string) => rm(folder, { recursive: true, force: true, maxRetries: 3 });
