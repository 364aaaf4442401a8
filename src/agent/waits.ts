import type { WaitLength } from "../core/context.js";
import { stepsIn } from "./record/calls.js";
import type { Exchange } from "./record/record.js";

/** A floor for a busy machine, and a multiple of the latency that the agent has shown. */
interface ScaledWait {
  floorMs: number;
  latencies: number;
}

interface Lengths {
  /** How long an answer may lag behind a later sentinel's. */
  grace: ScaledWait;
  /** How long an agent gets to finish the work of a client that has left. */
  abandoned: ScaledWait;
  /** Long enough for the agent to have read what came before the pause. */
  pauseMs: number;
  /** Long enough to see a connection closed, if the server does that after its response. */
  reuseMs: number;
}

export const WAITS: Record<WaitLength, Lengths> = {
  short: {
    grace: { floorMs: 150, latencies: 5 },
    abandoned: { floorMs: 100, latencies: 3 },
    pauseMs: 3,
    reuseMs: 3,
  },
  normal: {
    grace: { floorMs: 250, latencies: 5 },
    abandoned: { floorMs: 100, latencies: 3 },
    pauseMs: 10,
    reuseMs: 10,
  },
  long: {
    grace: { floorMs: 1000, latencies: 20 },
    abandoned: { floorMs: 1000, latencies: 5 },
    pauseMs: 25,
    reuseMs: 250,
  },
};
/** A short wait takes an agent for stalled after this long. */
const SHORT_WAIT: ScaledWait = { floorMs: 400, latencies: 10 };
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
    const kind = isFirst ? "start" : kindOf(exchange);
    this.latency[kind] = Math.max(ms, 0.95 * this.latency[kind] + 0.05 * ms);
  }

  replyMs(wait: WaitLength, burst: Exchange[], isFirst: boolean): number {
    if (wait !== "short") return this.timeoutMs;
    const startMs = isFirst ? 4 * this.latency.start : 0;
    const { floorMs, latencies } = SHORT_WAIT;
    return Math.min(this.timeoutMs, floorMs + latencies * this.usualMs(burst) + startMs);
  }

  graceMs(wait: WaitLength, burst: Exchange[]): number {
    const { floorMs, latencies } = WAITS[wait].grace;
    return Math.min(this.timeoutMs, Math.max(floorMs, latencies * this.usualMs(burst)));
  }

  abandonedMs(wait: WaitLength, burst: Exchange[]): number {
    const { floorMs, latencies } = WAITS[wait].abandoned;
    return Math.min(this.timeoutMs, floorMs + latencies * this.usualMs(burst));
  }

  /** How long another client keeps something open, to see whether an answer waits for it. */
  holdMs(wait: WaitLength): number {
    return Math.min(this.timeoutMs, WAITS[wait].grace.floorMs + 5 * this.latency.other);
  }

  /** How long an answer gets before a sentinel is sent after it. */
  headStartMs(wait: WaitLength): number {
    const pauses = wait === "short" ? 1 : 4;
    return Math.min(this.timeoutMs, pauses * WAITS[wait].pauseMs + 3 * this.latency.other);
  }

  private usualMs(burst: Exchange[]): number {
    const { step, other } = this.latency;
    return Math.max(
      other,
      ...burst.map(({ message }) => stepsIn(message) * step + message.bytes.length / BYTES_PER_MS),
    );
  }
}

function kindOf({ message }: Exchange): "step" | "other" {
  return stepsIn(message) > 0 ? "step" : "other";
}
