// Cases wait in one queue. Each worker owns one process of the agent, and takes the next case.

import { sum, times } from "../protocol/lists.js";
import { rank } from "../report/tiers.js";
import type { AgentExaminer } from "./examiner.js";
import type { AgentTarget } from "./target.js";
import { type Needs, needsNewProcess, Worker } from "./worker.js";

export interface Task extends Needs {
  /** What the progress line calls it. */
  name: string;
  steps: number;
  /** How many cases it stands for. `play` is called once for each. */
  cases: number;
  /** It is played after the others, whatever its tier. */
  isLast?: boolean;
  play(worker: Worker): Promise<void>;
}

export interface Workers {
  target: AgentTarget;
  examiner: AgentExaminer;
  /** The worker of the healthy run, whose process is still there. */
  first: Worker;
}

/** A worker takes the first task that its process can take. If there is none, it starts another. */
export async function playQueue(tasks: Task[], workers: Workers): Promise<void> {
  const { target } = workers;
  const queue = inOrder(tasks, target)
    .filter(({ cases }) => cases > 0)
    .map((task) => ({ task, left: task.cases }));
  const of = sum(tasks.map(({ cases }) => cases));
  let done = 0;
  await runWorkers(workers, async (worker) => {
    const next = queue.find(({ task }) => worker.canTake(task)) ?? queue[0];
    if (!next) return false;
    if (--next.left === 0) queue.splice(queue.indexOf(next), 1);
    target.context.emit({ type: "progress", phase: "checking", detail: next.task.name, done, of });
    await next.task.play(worker);
    done++;
    return true;
  });
}

/** Those that begin a process's life come first, then lower tiers, and then the longer ones. */
function inOrder(tasks: Task[], target: AgentTarget): Task[] {
  const isFirst = (task: Task) => Number(needsNewProcess(task, target));
  const isLast = (task: Task) => Number(task.isLast ?? false);
  return tasks.toSorted(
    (a, b) =>
      isLast(a) - isLast(b) ||
      isFirst(b) - isFirst(a) ||
      (isFirst(a) ? b.steps - a.steps : 0) ||
      rank(a.tier) - rank(b.tier) ||
      b.steps - a.steps,
  );
}

/** Has each worker call `playNext` until that says that nothing is left. */
export async function runWorkers(
  { target, examiner, first }: Workers,
  playNext: (worker: Worker) => Promise<boolean>,
): Promise<void> {
  const { copies, context } = target;
  copies.isSideBySide = target.canHaveCopies && context.settings.jobs > 1;
  const others = copies.isSideBySide ? context.settings.jobs - 1 : 0;
  let hasFailed = false;
  const work = async (worker: Worker) => {
    try {
      // If the agent's copies cannot run side by side, only the first worker goes on.
      let isNeeded = true;
      while (isNeeded && !hasFailed) {
        isNeeded = (await playNext(worker)) && (worker === first || copies.isSideBySide);
      }
      if (!hasFailed) await worker.close();
    } catch (error) {
      hasFailed = true;
      throw error;
    }
  };
  const working = [first, ...times(others, () => new Worker(target, examiner))].map(work);
  // What the others have seen is still judged, if one of them ends the run.
  await Promise.allSettled(working);
  await Promise.all(working);
}
