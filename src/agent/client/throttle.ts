import type { IncomingHttpHeaders } from "node:http";
import type { Settings } from "../../core/context.js";
import { Incomplete } from "../../system/errors.js";
import { pause } from "../../system/wait.js";

/**
 * Requests that leave evenly do not arrive evenly, so a second of --rate-limit is a little longer.
 */
const SECOND_MS = 1050;
/** The wait after a refusal doubles between these bounds, unless Retry-After asks for more. */
const BACKOFF_MS = { least: 250, most: 8000 };
/**
 * Refusals are waited through for twice --timeout, which by default outlasts a limit per minute,
 * but at least this long.
 */
const LEAST_PATIENCE_MS = 10_000;
/** One Retry-After of up to this is honoured whatever --timeout is. */
const LONG_RETRY_MS = 120_000;

/**
 * Holds requests back, for --rate-limit and for a server that asks for it. All sessions with an
 * agent share one.
 */
export class Throttle {
  private nextMs = 0;
  private refusedSinceMs: number | undefined;

  constructor(private readonly settings: Pick<Settings, "rateLimit" | "timeoutMs">) {}

  /** Waits until this many messages may be sent. Says whether it had to wait. */
  async takeTurn(signal: AbortSignal, messages = 1): Promise<boolean> {
    const mustWait = performance.now() < this.nextMs;
    while (performance.now() < this.nextMs) await pause(this.nextMs - performance.now(), signal);
    this.nextMs = performance.now() + (messages * SECOND_MS) / this.settings.rateLimit;
    return mustWait;
  }

  /**
   * Takes note of a response. Says whether it only asks for the request to come later. Throws if
   * that lasts too long.
   */
  isDeferred(status: number, headers: IncomingHttpHeaders, nowMs = performance.now()): boolean {
    const askedMs = retryAfterMs(headers);
    const isRefusal = status === 429 || (status === 503 && askedMs !== undefined);
    if (!isRefusal) {
      this.refusedSinceMs = undefined;
      return false;
    }
    this.refusedSinceMs ??= nowMs;
    const refusedMs = nowMs - this.refusedSinceMs;
    const patienceMs = Math.max(2 * this.settings.timeoutMs, LEAST_PATIENCE_MS);
    if (askedMs !== undefined && askedMs > Math.max(patienceMs, LONG_RETRY_MS)) {
      throw rateLimitError(status, `with a Retry-After of ${Math.round(askedMs / 1000)} s`);
    }
    if (refusedMs >= patienceMs) {
      throw rateLimitError(status, `for ${Math.round(refusedMs / 1000)} s`);
    }
    const backoffMs = Math.min(Math.max(refusedMs, BACKOFF_MS.least), BACKOFF_MS.most);
    this.nextMs = Math.max(this.nextMs, nowMs + Math.max(askedMs ?? 0, backoffMs));
    return true;
  }
}

/**
 * Retry-After holds seconds or a date (RFC 9110 §10.2.3). A date is read against the server's own
 * clock.
 */
export function retryAfterMs(headers: IncomingHttpHeaders): number | undefined {
  const value = headers["retry-after"];
  if (value === undefined) return undefined;
  if (/^\s*\d+(\.\d+)?\s*$/.test(value)) return 1000 * Number(value);
  // The oldest form of date names no zone.
  const then = Date.parse(value.includes("GMT") ? value : `${value} GMT`);
  const now = Date.parse(String(headers.date)) || Date.now();
  return then > now ? then - now : 0;
}

function rateLimitError(status: number, how: string): Incomplete {
  return new Incomplete(
    `A rate limit did not lift: the server answered HTTP ${status} ${how}. ` +
      "Run again later, send less with --rate-limit, or wait longer with --timeout.",
  );
}
