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

  add({ launch, all, aborted }: RuntimeRecord): void {
    const { plan, journal, startedAt, endedAt } = launch;
    const [[first], last] = [journal, journal.at(-1)];
    if (aborted || plan.transport !== "stdio" || runsInProcess(plan) || !first || !last) return;
    // From its start until it starts the agent, and from the agent's last word until it ends.
    if (all.length === 1 && waitsIn(plan) === 0 && !all[0]?.failed)
      this.launchMs = Math.min(this.launchMs, first.at - startedAt + (endedAt - last.at));
    const gaps = all
      .filter(({ failed }) => !failed)
      .map(gapsIn)
      .reduce((a, b) => (b.length > a.length ? b : a), []);
    for (let from = 0; from < gaps.length; from += STEPS_IN_A_ROW) {
      const row = gaps.slice(from, from + STEPS_IN_A_ROW);
      if (
        row.length > this.row.length ||
        (row.length === this.row.length && sum(row) < sum(this.row))
      )
        this.row = row;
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
