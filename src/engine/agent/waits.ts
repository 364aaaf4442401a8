import { stepsIn } from "../../protocol/agent/calls.js";
import type { Exchange } from "../../protocol/agent/record.js";
import type { Pace } from "../context.js";

/** `steady` is for the scripted checks: the whole timeout, but the short grace. */
export type Tempo = Pace | "steady";

/** How long an answer may lag behind a later marker's: a floor for a busy machine, and a multiple of the latency. */
const GRACE = { steady: [250, 5], hurried: [150, 5], patient: [1000, 20] } as const;
/** Long enough for the agent to have read what came before the pause. */
const PAUSE_MS = { steady: 10, hurried: 3, patient: 25 };
/** A hurried run takes an agent for stalled after this long, plus a multiple of the latency. */
const HURRIED = [400, 10] as const;
/** The pace of a slow JSON parser. */
const BYTES_PER_MS = 10_000;

/** Scales waits to what the agent has been seen to need. */
export class Waits {
  private readonly latency = { start: 0, step: 0, other: 0 };

  constructor(readonly timeoutMs: number) {}

  /** Follows the slow replies, and lets an outlier fade. */
  observe(exchange: Exchange, ms: number, isFirst: boolean): void {
    const kind = isFirst ? "start" : stepsIn(exchange.message) > 0 ? "step" : "other";
    this.latency[kind] = Math.max(ms, 0.95 * this.latency[kind] + 0.05 * ms);
  }

  replyMs(tempo: Tempo, burst: Exchange[], isFirst: boolean): number {
    if (tempo !== "hurried") return this.timeoutMs;
    return Math.min(
      this.timeoutMs,
      HURRIED[0] + HURRIED[1] * this.usualMs(burst) + (isFirst ? 4 * this.latency.start : 0),
    );
  }

  graceMs(tempo: Tempo, burst: Exchange[]): number {
    const [floor, factor] = GRACE[tempo];
    return Math.min(this.timeoutMs, Math.max(floor, factor * this.usualMs(burst)));
  }

  pauseMs(tempo: Tempo): number {
    return PAUSE_MS[tempo];
  }

  /** How long an answer gets before a marker is sent after it. */
  headStartMs(tempo: Tempo): number {
    return Math.min(this.timeoutMs, (tempo === "hurried" ? 1 : 4) * PAUSE_MS[tempo] + 3 * this.latency.other);
  }

  /** When to go on with the next scripted case, on another process, while this one is still waited for. */
  handOverMs(steps: number): number {
    const { start, step, other } = this.latency;
    return 1500 + 4 * start + 40 * other + 4 * steps * step;
  }

  private usualMs(burst: Exchange[]): number {
    const { step, other } = this.latency;
    return burst.reduce(
      (most, { message }) => Math.max(most, stepsIn(message) * step + message.bytes.length / BYTES_PER_MS),
      other,
    );
  }
}
