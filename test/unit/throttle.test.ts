import t from "tap";
import { retryAfterMs, Throttle } from "../../src/agent/client/throttle.js";

const throttle = (timeoutMs = 30_000) => new Throttle({ rateLimit: Infinity, timeoutMs });

t.test(
  "Retry-After is read in seconds and as each form of date, by the server's clock",
  async (t) => {
    const date = "Sun, 06 Nov 1994 08:49:30 GMT";
    for (const [value, ms] of [
      [undefined, undefined],
      ["7", 7000],
      ["0.5", 500],
      ["Sun, 06 Nov 1994 08:49:37 GMT", 7000],
      ["Sunday, 06-Nov-94 08:49:37 GMT", 7000],
      ["Sun Nov  6 08:49:37 1994", 7000],
      ["Sun, 06 Nov 1994 08:00:00 GMT", 0],
      ["soon", 0],
    ]) {
      t.equal(retryAfterMs({ date, "retry-after": value }), ms, String(value));
    }
  },
);

t.test("429 defers a request, and 503 does only with Retry-After", async (t) => {
  const deferred = (status, headers) => throttle().isDeferred(status, headers);
  t.same([deferred(429, {}), deferred(503, { "retry-after": "1" })], [true, true]);
  t.same([deferred(503, {}), deferred(413, { "retry-after": "1" })], [false, false]);
});

t.test(
  "refusals are sat out for twice the timeout, counted from the last request that was served",
  async (t) => {
    const limited = throttle();
    for (const atMs of [0, 59_000]) t.ok(limited.isDeferred(429, {}, atMs));
    limited.isDeferred(200, {}, 59_500);
    for (const atMs of [61_000, 120_000]) t.ok(limited.isDeferred(429, {}, atMs));
    t.throws(() => limited.isDeferred(429, {}, 121_000), {
      name: "Incomplete",
      message: /HTTP 429 for 60 s.*--rate-limit/,
    });
  },
);

t.test("a short timeout does not cut a wait that the server asks for", async (t) => {
  t.ok(throttle(500).isDeferred(429, { "retry-after": "60" }));
});
