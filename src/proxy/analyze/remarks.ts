/** Of each kind, the report names this many and counts the rest. */
const NAMED = 8;

/** What the recordings show that is nobody's violation. */
export class Remarks {
  private readonly kinds = { shown: new Sample(), unjudged: new Sample() };
  private readonly injected = new Map<string, number>();

  /** For the reader to know. */
  show(where: string, what: string): void {
    this.kinds.shown.add(`${where}: ${what}`);
  }

  /** Something may have gone wrong here that cannot be judged, so the analysis is incomplete. */
  unjudged(where: string, why: string): void {
    this.kinds.unjudged.add(`${where}: ${why}`);
  }

  noteInjected(fault: string): void {
    this.injected.set(fault, (this.injected.get(fault) ?? 0) + 1);
  }

  get warnings(): string[] {
    const injected = [...this.injected].map(
      ([fault, times]) =>
        `The proxy played the fault ${fault} in place of ${times === 1 ? "one reply" : `${times} replies`}. What the agent itself sent is judged.`,
    );
    return [...injected, ...this.kinds.shown.lines];
  }

  get whyIncomplete(): string | undefined {
    const { lines } = this.kinds.unjudged;
    return lines.length > 0 ? ["Not all of the traffic could be judged.", ...lines].join("\n") : undefined;
  }
}

class Sample {
  private readonly first: string[] = [];
  private more = 0;

  add(line: string): void {
    if (this.first.length < NAMED) this.first.push(line);
    else this.more++;
  }

  get lines(): string[] {
    return this.more > 0 ? [...this.first, `There are ${this.more} more such places in the recordings.`] : this.first;
  }
}
