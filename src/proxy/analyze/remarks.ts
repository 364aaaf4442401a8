/** Of each kind, the report names this many and counts the rest. */
const NAMED = 8;

/** What the recordings show that is nobody's violation. */
export class Remarks {
  private readonly named = { note: [] as string[], unjudged: [] as string[] };
  private readonly counts = { note: 0, unjudged: 0 };

  /** For the reader to know. */
  note(where: string, what: string): void {
    if (++this.counts.note <= NAMED) this.named.note.push(`${where}: ${what}`);
  }

  /** Something may have gone wrong here that cannot be judged, so the analysis is incomplete. */
  unjudged(where: string, why: string): void {
    if (++this.counts.unjudged <= NAMED) this.named.unjudged.push(`${where}: ${why}`);
  }

  lines(kind: "note" | "unjudged"): string[] {
    const more = this.counts[kind] - NAMED;
    return this.named[kind].concat(
      more > 0 ? `There are ${more} more such places in the recordings.` : [],
    );
  }
}
