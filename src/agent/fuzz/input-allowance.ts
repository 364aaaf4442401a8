import { counted } from "../../report/text.js";

/** An agent with real tools acts on an input, such as a refund, each time that it gets it. */
const MOST_SENDS = 5;

/** Limits how often the fuzzer sends each of the user's inputs. */
export class InputAllowance {
  private readonly sends = new Map<string, number>();
  private readonly mostSends: number;
  private refused = 0;

  /**
   * `written` are the inputs of the manifest's own steps, which are always sent. The runs of
   * `repeat` share the limit.
   */
  constructor(written: string[], repeat: number) {
    this.mostSends = Math.floor(MOST_SENDS / repeat);
    this.count(written);
  }

  /** Counts these inputs as sent and returns true, unless one of them would pass the limit. */
  take(inputs: string[]): boolean {
    const fits = inputs.every((input) => {
      const wanted = inputs.filter((other) => other === input).length;
      return this.sendsOf(input) + wanted <= this.mostSends;
    });
    if (fits) this.count(inputs);
    else this.refused++;
    return fits;
  }

  /** For "Held back". */
  notes(): string[] {
    if (this.refused === 0) return [];
    const leftOut = `${counted(this.refused, "variation")} of the manifest's scenarios had to be left out`;
    return [
      `${leftOut}, to send no input more than ${MOST_SENDS} times. If the agent's model and tools are stand-ins, pass --stubbed to lift that.`,
    ];
  }

  private sendsOf(input: string): number {
    return this.sends.get(input) ?? 0;
  }

  private count(inputs: string[]): void {
    for (const input of inputs) this.sends.set(input, this.sendsOf(input) + 1);
  }
}
