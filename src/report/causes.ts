/**
 * How a rule was broken. Reports group by it, baselines name it, and the fuzzer tells new from
 * known by it.
 */
export const CAUSES = {
  crash: "the agent exited or dropped the connection",
  "no-reply": "a reply did not come",
  "extra-reply": "a reply came that nothing asked for",
  "stray-output": "stdout has something other than replies",
  "invalid-json": "a reply is not one line or body of JSON in UTF-8",
  "wrong-id": "a reply has the wrong id",
  "wrong-code": "an error has the wrong code",
  "unexpected-result": "a result came in place of an error",
  "error-reply": "an error came in place of a result",
  "bad-member": "a member is missing, or has the wrong type or value",
  "http-status": "an HTTP response has the wrong status",
  "http-header": "an HTTP header is missing or wrong",
  "kept-state": "something of earlier steps still shows",
  "left-running": "a process did not end when it should have",
  "open-to-others": "the server can be reached from elsewhere",
  abort: "the runtime ended without a report",
  "not-in-time": "the runtime went on waiting past its limit",
  "lost-reply": "the runtime timed out on a reply that came in time",
  "wrong-reason": "the runtime recorded the wrong exit_reason or status",
  "wrong-score": "the runtime scored or counted checks wrongly",
  "wrong-request": "the runtime sent a request that it should not, or not the one that it should",
  "wrong-output": "the runtime's exit status or warnings are wrong",
} as const;

export type Cause = keyof typeof CAUSES;
