/** The steps that a run may still send. They cost money, so each is taken from here before it is sent. */
export class StepBudget {
  /** What is kept for the scripted cases still to come, or for the experiments on what the fuzzer finds. */
  promised = 0;

  constructor(public left: number) {}

  /** Whether the budget covers the steps, beyond those that are promised. */
  canSpare(steps: number): boolean {
    return steps === 0 || steps <= this.left - this.promised;
  }

  /** Says whether the budget covers the steps. */
  take(steps: number): boolean {
    if (steps > 0 && steps > this.left) return false;
    this.left -= steps;
    return true;
  }

  /** For steps that were taken, and then not sent. */
  giveBack(steps: number): void {
    this.left += steps;
  }
}
