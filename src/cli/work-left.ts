/** An estimate from fewer cases, or from less time, would only jump about. */
const LEAST_SAMPLE = { cases: 3, ms: 1000 };

/** Follows a count of cases, and estimates from their pace how long the rest will take. */
export class WorkLeft {
  private done = 0;
  private total = 0;
  /**
   * Where the count stood when it was first seen. The target's start came before, and is no guide.
   */
  private first: { done: number; atMs: number } | undefined;

  update(done: number, total: number, nowMs: number): void {
    const isNewCount = done < this.done;
    if (!this.first || isNewCount) this.first = { done, atMs: nowMs };
    this.done = done;
    this.total = total;
  }

  /** Undefined unless some cases are known to be left. */
  describe(nowMs: number): string | undefined {
    const left = this.total - this.done;
    if (!this.first || left <= 0) return undefined;
    const counts = `${this.done} of ${this.total} cases done, ${left} left`;
    const cases = this.done - this.first.done;
    const ms = nowMs - this.first.atMs;
    if (cases < LEAST_SAMPLE.cases || ms < LEAST_SAMPLE.ms) return counts;
    return `${counts}, about ${roughly((left * ms) / cases / 1000)}`;
  }
}

function roughly(seconds: number): string {
  if (seconds <= 10) return `${Math.ceil(seconds)} s`;
  if (seconds <= 90) return `${5 * Math.round(seconds / 5)} s`;
  return `${Math.round(seconds / 60)} min`;
}
