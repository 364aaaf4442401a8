import type { RunEvent } from "../core/events.js";
import { clip, withoutCiCommands, visible } from "../report/text.js";
import { takesStyles } from "./print.js";
import { WorkLeft } from "./work-left.js";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const REDRAW_MS = 100;
/** A run that ends sooner than this prints its report and nothing else. */
const QUIET_MS = 5_000;
/** Where a line cannot be redrawn, a long run still shows that it is alive. */
const PLAIN_LINE_MS = 10_000;
const MAX_QUOTE = 120;
const ERASE_LINE = "\r\u001b[2K";

type EventOf<Type> = Extract<RunEvent, { type: Type }>;

/** Shows a run's events as they happen. They go to stderr, so that stdout is the report alone. */
export class Progress {
  private readonly isAnimated: boolean;
  private readonly startedAt = Date.now();
  private readonly timers: NodeJS.Timeout[];
  private readonly workLeft = new WorkLeft();
  private readonly failedIds = new Set<string>();
  private readonly unprintedFailures: string[] = [];
  private activity = "starting";
  private frames = 0;

  constructor(private readonly stream: NodeJS.WriteStream = process.stderr) {
    this.isAnimated = takesStyles(stream);
    this.timers = [
      setTimeout(() => this.printFailures(), QUIET_MS).unref(),
      setInterval(() => this.draw(), this.isAnimated ? REDRAW_MS : PLAIN_LINE_MS).unref(),
    ];
  }

  update(event: RunEvent): void {
    if (event.type === "progress") this.noteProgress(event);
    if (event.type === "failure") this.noteFailure(event);
    if (event.type === "traffic") this.printLine(trafficLine(event, this.elapsedMs()));
  }

  stop(): void {
    for (const timer of this.timers) clearTimeout(timer);
    if (this.frames > 0) this.stream.write(ERASE_LINE);
  }

  private noteProgress({ phase, detail, done, of }: EventOf<"progress">): void {
    this.activity = `${phase} ${detail}`.trimEnd();
    if (done !== undefined && of !== undefined) this.workLeft.update(done, of, this.elapsedMs());
  }

  private noteFailure({ id, tier, expected, actual }: EventOf<"failure">): void {
    if (this.failedIds.has(id)) return;
    this.failedIds.add(id);
    const gist = `expected ${clip(expected, MAX_QUOTE)}; got ${clip(actual, MAX_QUOTE)}`;
    this.unprintedFailures.push(this.stamped(`found ${id} (${tier}): ${gist}`));
    if (this.elapsedMs() >= QUIET_MS) this.printFailures();
  }

  private printFailures(): void {
    for (const line of this.unprintedFailures.splice(0)) this.printLine(line);
  }

  private printLine(line: string): void {
    this.stream.write(`${this.isAnimated ? ERASE_LINE : ""}${line}\n`);
  }

  private draw(): void {
    const parts = [
      this.workLeft.describe(this.elapsedMs()),
      `${this.failedIds.size} failed so far`,
      this.activity,
    ];
    const line = this.stamped(parts.filter(Boolean).join("; "));
    if (!this.isAnimated) return this.printLine(line);
    const spinner = SPINNER.charAt(this.frames % SPINNER.length);
    this.frames++;
    const width = this.stream.columns || 80;
    this.stream.write(`${ERASE_LINE}${spinner} ${line.slice(0, width - 3)}`);
  }

  private stamped(text: string): string {
    return withoutCiCommands(visible(`[${Math.floor(this.elapsedMs() / 1000)} s] ${text}`));
  }

  private elapsedMs(): number {
    return Date.now() - this.startedAt;
  }
}

const PREPOSITIONS = { sent: "to ", received: "from ", note: "" };

/** One line of --verbose. */
export function trafficLine({ direction, peer, text }: EventOf<"traffic">, atMs: number): string {
  const time = `[${(atMs / 1000).toFixed(3)} s]`;
  return withoutCiCommands(visible(`${time} ${PREPOSITIONS[direction]}${peer}: ${text}`));
}
