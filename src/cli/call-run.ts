import { Caller } from "../agent/call/caller.js";
import type { CallContext } from "../agent/call/connect.js";
import type { RunEvent } from "../core/events.js";
import type { TargetSettings } from "../core/target-settings.js";
import { type CallView, renderCall } from "../report/call.js";
import { painter } from "../report/paint.js";
import { withoutCiCommands, visibleLines } from "../report/text.js";
import { type Redactor, redactorFor } from "../secrets/redact.js";
import { Incomplete } from "../system/errors.js";
import { type CallRequest, lineOf, PROMPT, PROMPT_HELP } from "./call-requests.js";
import { takesStyles, print, printError } from "./print.js";
import { trafficLine } from "./progress.js";

const STARTS_ANEW: CallView = {
  rows: [{ label: "note", text: "The agent was lost, so a new conversation begins." }],
  broken: [],
};

async function loadChecks() {
  const { agentChecks } = await import("../../suites/agent/index.js");
  return agentChecks;
}

/** Passes the user's requests to the agent, prints what comes back, and works out the exit code. */
export class CallRun {
  private readonly context: CallContext;
  private readonly redactor: Redactor;
  private readonly paint = painter(takesStyles(process.stdout));
  private caller: Caller | undefined;
  private hasFailed = false;
  private readonly steps = { sent: 0, withResult: 0 };

  constructor(
    settings: TargetSettings,
    signal: AbortSignal,
    private readonly isPrompt: boolean,
  ) {
    this.redactor = redactorFor(settings);
    this.context = { settings, signal, emit: (event) => this.showTraffic(event) };
  }

  async serve(requests: Iterable<CallRequest> | AsyncIterable<CallRequest>): Promise<number> {
    try {
      await this.converse(requests);
      return this.hasFailed ? 1 : 0;
    } catch (error) {
      if (!(error instanceof Incomplete)) throw error;
      const [first = "", ...rest] = visibleLines(this.redactor.mask(error.message));
      printError(first);
      for (const line of rest) process.stderr.write(`  | ${withoutCiCommands(line)}\n`);
      return this.hasFailed ? 1 : 3;
    } finally {
      await this.caller?.stop();
    }
  }

  private async converse(requests: Iterable<CallRequest> | AsyncIterable<CallRequest>) {
    let caller = await this.start();
    if (this.isPrompt) print(`${PROMPT_HELP}\n`);
    for await (const request of requests) {
      if (!this.isPrompt) this.echo(request);
      if (request.kind === "restart") {
        caller = await this.start();
      } else if (!caller.isReady) {
        this.show(STARTS_ANEW);
        caller = await this.start();
      }
      if (request.kind === "reset") this.show(await caller.reset());
      if (request.kind === "raw") this.show(await caller.raw(request.text));
      if (request.kind === "step") await this.step(caller, request.text);
    }
    this.context.signal.throwIfAborted();
    this.show(await caller.finish());
    if (this.steps.sent > 0 && this.steps.withResult === 0) {
      throw new Incomplete("No step gave a result.");
    }
  }

  private async start(): Promise<Caller> {
    await this.caller?.stop();
    this.caller = await Caller.open(this.context, loadChecks);
    this.show(await this.caller.initialize());
    if (!this.caller.isReady) throw new Incomplete("The agent did not initialize.");
    return this.caller;
  }

  private async step(caller: Caller, input: string): Promise<void> {
    const view = await caller.step(input);
    this.steps.sent++;
    if (view.hasResult) this.steps.withResult++;
    this.show(view);
  }

  private echo(request: CallRequest): void {
    const line = this.paint(this.redactor.mask(lineOf(request)), "bold");
    print(`${PROMPT}${withoutCiCommands(line)}\n`);
  }

  private show({ rows, broken }: CallView): void {
    if (rows.length === 0 && broken.length === 0) return;
    this.hasFailed ||= broken.some(({ isWarning }) => !isWarning);
    print(`${renderCall(this.redactor.maskAll({ rows, broken }), this.paint)}\n`);
  }

  private showTraffic(event: RunEvent): void {
    if (event.type !== "traffic") return;
    process.stderr.write(`${trafficLine(this.redactor.maskAll(event), performance.now())}\n`);
  }
}
