/** The steps that a run may still send. They cost money, so each is taken from here before it is sent. */
export class StepBudget {
  /** What the scripted cases still to come will need. */
  promised = 0;

  constructor(public left: number) {}

  /** Says whether the budget covers the steps, beyond those that are kept back. */
  take(steps: number, keepBack = 0): boolean {
    if (steps > 0 && steps > this.left - keepBack) return false;
    this.left -= steps;
    return true;
  }

  /** For steps that were taken and never sent. */
  giveBack(steps: number): void {
    this.left += steps;
  }
}
