/** Launches that only wait need no processor, but each still holds a few processes. */
const WAITING_PER_JOB = 8;

export interface Slot {
  /** The launch has begun to wait, so another may start beside it. */
  markWaiting(): void;
  release(): void;
}

/** Lets `jobs` launches work at once, and more wait. With one job, no two ever overlap. */
export class Slots {
  private working = 0;
  private running = 0;
  private readonly queue: (() => void)[] = [];

  constructor(private readonly jobs: number) {}

  async take(urgent: boolean): Promise<Slot> {
    await new Promise<void>((resolve) => {
      this.queue[urgent ? "unshift" : "push"](resolve);
      this.admit();
    });
    let isWorking = true;
    const markWaiting = () => {
      if (isWorking) this.working--;
      isWorking = false;
      this.admit();
    };
    const release = () => {
      this.running--;
      markWaiting();
    };
    return { markWaiting, release };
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
