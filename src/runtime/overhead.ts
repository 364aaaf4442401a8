// A runtime's own time, read from the journals of launches that are made anyway.
import { sum } from "../protocol/lists.js";
import type { Report } from "../report/schema.js";
import { waitsIn } from "./case/model.js";
import { runsInProcess } from "./launch/in-process.js";
import type { RuntimeRecord, Scenario } from "./record/record.js";

/** The journal counts whole milliseconds, so a step's time is the mean over this many in a row. */
const STEPS_IN_A_ROW = 50;

/** Keeps the shortest times seen, since other work on the machine can only add to them. */
export class Overhead {
  private launchMs = Infinity;
  private row: number[] = [];

  /** Undefined until a launch has had two healthy steps in a row. */
  get figures(): Report["overhead"] {
    if (this.row.length === 0 || this.launchMs === Infinity) return undefined;
    return {
      launch_ms: this.launchMs,
      step_ms: Math.round((100 * sum(this.row)) / this.row.length) / 100,
    };
  }

  add(record: RuntimeRecord): void {
    const { plan } = record.launch;
    if (record.aborted || plan.transport !== "stdio" || runsInProcess(plan)) return;
    this.noteLaunch(record);
    this.noteSteps(record);
  }

  /** From the runtime's start until it starts the agent, and from the last reply until it ends. */
  private noteLaunch({ launch, all }: RuntimeRecord): void {
    const { plan, journal, startedAt, endedAt } = launch;
    const first = journal.at(0);
    const last = journal.at(-1);
    const isPlain = all.length === 1 && waitsIn(plan) === 0 && !all[0]?.failed;
    if (!isPlain || !first || !last) return;
    this.launchMs = Math.min(this.launchMs, first.at - startedAt + (endedAt - last.at));
  }

  private noteSteps({ all }: RuntimeRecord): void {
    const [gaps = []] = all
      .filter(({ failed }) => !failed)
      .map(gapsIn)
      .sort((a, b) => b.length - a.length);
    for (let from = 0; from < gaps.length; from += STEPS_IN_A_ROW) {
      const row = gaps.slice(from, from + STEPS_IN_A_ROW);
      const isLonger = row.length > this.row.length;
      const isFaster = row.length === this.row.length && sum(row) < sum(this.row);
      if (isLonger || isFaster) this.row = row;
    }
  }
}

/** The times from each reply to the next request. */
function gapsIn({ steps }: Scenario): number[] {
  return steps.flatMap(({ received: [request] }, index) => {
    const reply = steps[index - 1]?.received[0]?.replied;
    return request && reply ? [Math.max(0, request.at - reply.at)] : [];
  });
}
