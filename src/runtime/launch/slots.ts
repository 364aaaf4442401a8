/** Launches that only wait need no processor, but each still holds a few processes. */
const WAITING_PER_JOB = 8;

/** Lets `jobs` launches work at once, and more wait. With one job, no two ever overlap. */
export class Slots {
  readonly underWay = new Set<Promise<unknown>>();
  private working = 0;
  private running = 0;
  private readonly queue: (() => void)[] = [];

  constructor(private readonly jobs: number) {}

  /**
   * `work` calls `markWaiting` when its launch has begun to wait, so that another may start beside
   * it.
   */
  async run<Result>(
    urgent: boolean,
    work: (markWaiting: () => void) => Promise<Result>,
  ): Promise<Result> {
    await new Promise<void>((resolve) => {
      if (urgent) this.queue.unshift(resolve);
      else this.queue.push(resolve);
      this.admit();
    });
    let isWorking = true;
    const markWaiting = () => {
      if (isWorking) this.working--;
      isWorking = false;
      this.admit();
    };
    const working = work(markWaiting);
    this.underWay.add(working);
    return working.finally(() => {
      this.underWay.delete(working);
      this.running--;
      markWaiting();
    });
  }

  private admit(): void {
    const most = this.jobs === 1 ? 1 : this.jobs * WAITING_PER_JOB;
    while (this.queue.length > 0 && this.working < this.jobs && this.running < most) {
      this.working++;
      this.running++;
      this.queue.shift()?.();
    }
  }
}
