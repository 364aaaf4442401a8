import type { WaitLength } from "../core/context.js";
import { stepsIn } from "./record/calls.js";
import type { Exchange } from "./record/record.js";

/**
 * A pair is a floor for a busy machine, and a multiple of the latency.
 * - `grace`: how long an answer may lag behind a later sentinel's.
 * - `abandoned`: how long an agent gets to finish the work of a client that has left.
 * - `pauseMs`: long enough for the agent to have read what came before the pause.
 * - `reuseMs`: long enough to see a connection closed, if the server does that after its response.
 */
export const WAITS = {
  short: { grace: [150, 5], abandoned: [100, 3], pauseMs: 3, reuseMs: 3 },
  normal: { grace: [250, 5], abandoned: [100, 3], pauseMs: 10, reuseMs: 10 },
  long: { grace: [1000, 20], abandoned: [1000, 5], pauseMs: 25, reuseMs: 250 },
} as const;
/** A short wait takes an agent for stalled after this long, plus a multiple of the latency. */
const SHORT_WAIT = [400, 10] as const;
/** The pace of a slow JSON parser. */
const BYTES_PER_MS = 10_000;

/** Scales waits to what the agent has been seen to need. */
export class Waits {
  /** Once that is known, nobody waits for a reply with the right id to follow one without. */
  givesWrongIds = false;
  private readonly latency = { start: 0, step: 0, other: 0 };

  constructor(readonly timeoutMs: number) {}

  /** Follows the slow replies, and lets an outlier fade. */
  observe(exchange: Exchange, ms: number, isFirst: boolean): void {
    const kind = isFirst ? "start" : stepsIn(exchange.message) > 0 ? "step" : "other";
    this.latency[kind] = Math.max(ms, 0.95 * this.latency[kind] + 0.05 * ms);
  }

  replyMs(wait: WaitLength, burst: Exchange[], isFirst: boolean): number {
    if (wait !== "short") return this.timeoutMs;
    const startMs = isFirst ? 4 * this.latency.start : 0;
    return Math.min(this.timeoutMs, SHORT_WAIT[0] + SHORT_WAIT[1] * this.usualMs(burst) + startMs);
  }

  graceMs(wait: WaitLength, burst: Exchange[]): number {
    const [floor, factor] = WAITS[wait].grace;
    return Math.min(this.timeoutMs, Math.max(floor, factor * this.usualMs(burst)));
  }

  abandonedMs(wait: WaitLength, burst: Exchange[]): number {
    const [floor, factor] = WAITS[wait].abandoned;
    return Math.min(this.timeoutMs, floor + factor * this.usualMs(burst));
  }

  /** How long another client keeps something open, to see whether an answer waits for it. */
  holdMs(wait: WaitLength): number {
    return Math.min(this.timeoutMs, WAITS[wait].grace[0] + 5 * this.latency.other);
  }

  /** How long an answer gets before a sentinel is sent after it. */
  headStartMs(wait: WaitLength): number {
    return Math.min(
      this.timeoutMs,
      (wait === "short" ? 1 : 4) * WAITS[wait].pauseMs + 3 * this.latency.other,
    );
  }

  private usualMs(burst: Exchange[]): number {
    const { step, other } = this.latency;
    return Math.max(
      other,
      ...burst.map(({ message }) => stepsIn(message) * step + message.bytes.length / BYTES_PER_MS),
    );
  }
}
