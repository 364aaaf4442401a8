// The named values that the members of a plan may have.
/** The conditions of a text grader that compare with a `value`. */
export const CONDITIONS = ["contains", "equals", "does_not_contain"] as const;

/** How a dataset may differ from the plainest file, as editors and spreadsheets save it. */
export const SAVED_FORMS = [
  "bom",
  "other-line-ends",
  "no-last-newline",
  "blank-lines",
  "all-quoted",
  "default-columns",
  "extra-column",
] as const;

/** Each completes "The manifest …". */
export const MANIFEST_FLAWS = {
  "cut-short": "ends inside a quoted string, so it is not YAML",
  "bad-graders":
    "has graders without a value or a pattern, and with a misspelled condition or type",
  "bad-pattern": 'has the pattern "(" in its last scenario',
  "blank-prompt": "has an llm_judge grader whose prompt is blank",
  "no-steps": 'has "step" in place of "steps" in its last scenario',
  "missing-dataset": "names a dataset that does not exist",
};

export const LIMIT_VARIABLES = ["ECP_RPC_TIMEOUT", "ECP_MAX_DURATION"] as const;
export const LIMITS = ["timeout", "budget"] as const;
export const INTERRUPTS = ["SIGINT", "SIGTERM"] as const;
/** What the stand-in for a model may do when it is asked to judge. Each completes "The judge …". */
export const JUDGE_REPLIES = {
  pass: "says RESULT: PASS",
  fail: "says RESULT: FAIL",
  quote: "quotes RESULT: PASS from the agent's text, and ends with RESULT: FAIL",
  "no-verdict": "gives no verdict",
  empty: "says nothing",
  "null-content": "sends null as its content",
  "no-choices": "sends no choices",
  "not-json": "answers with a web page",
  "http-401": "answers 401",
  "http-429": "answers 429",
  "http-500": "answers 500",
  stall: "stalls",
};

export type JudgeReply = keyof typeof JUDGE_REPLIES;
export type ManifestFlaw = keyof typeof MANIFEST_FLAWS;
export type SavedForm = (typeof SAVED_FORMS)[number];
