/** Of each kind, the report names this many and counts the rest. */
const NAMED = 8;

type Kind = "note" | "unjudged";

/** What the recordings show that is nobody's violation. */
export class Remarks {
  private readonly kinds = {
    note: { named: [] as string[], count: 0 },
    unjudged: { named: [] as string[], count: 0 },
  };

  /** How many replies the proxy replaced with each fault. */
  private readonly injections = new Map<string, number>();

  /** For the reader to know. */
  note(where: string, what: string): void {
    this.add("note", `${where}: ${what}`);
  }

  /** Something may have gone wrong here that cannot be judged, so the analysis is incomplete. */
  unjudged(where: string, why: string): void {
    this.add("unjudged", `${where}: ${why}`);
  }

  countInjection(fault: string): void {
    this.injections.set(fault, (this.injections.get(fault) ?? 0) + 1);
  }

  injectionLines(): string[] {
    return [...this.injections].map(([fault, times]) => {
      const replies = times === 1 ? "one reply" : `${times} replies`;
      return `The proxy played the fault ${fault} in place of ${replies}. What the agent itself sent is judged.`;
    });
  }

  lines(kind: Kind): string[] {
    const { named, count } = this.kinds[kind];
    if (count === named.length) return named;
    return [...named, `There are ${count - named.length} more such places in the recordings.`];
  }

  private add(kind: Kind, line: string): void {
    const remarks = this.kinds[kind];
    remarks.count++;
    if (remarks.named.length < NAMED) remarks.named.push(line);
  }
}
