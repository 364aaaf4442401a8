// What ECP leaves to a runtime. A seed picks one option of each choice, and every pick keeps all
// `core` and `strict` rules.
import { createHash } from "node:crypto";

const EITHER = [false, true];

const CHOICES = {
  // Scenarios and agents
  order: ["manifest", "reversed", "shuffled", "longest-first"],
  workers: [1, 1, 2, 4],
  pool: ["none", "reset-on-taking", "reset-on-return"],
  spares: [0, 0, 1, 2],
  retries: [0, 0, 1, 2],
  retryOn: ["new-agent", "same-agent"],
  tellsOfRetry: EITHER,
  overHttp: ["initialize", "reset", "both"],
  afterFailedReset: ["new-agent", "fail-scenario"],
  resetsNewAgent: [false, false, true],
  farewellReset: ["none", "none", "unawaited", "ignored", "reported"],

  // The agent's process
  start: ["shell", "exec", "words"],
  folder: ["inherited", "manifest"],
  environment: ["inherited", "short-list"],
  ending: ["kill", "gently", "in-background"],
  graceMs: [0, 200, 1000],
  signals: ["group", "child"],
  stderr: ["inherit", "ignore", "pipe"],

  // Requests
  ids: ["counter", "from-zero", "per-agent", "text", "uuid", "large"],
  members: ["usual", "sorted"],
  escapes: ["none", "ascii", "html"],
  lineEnd: ["\n", "\r\n"],
  splitsLineEnd: EITHER,
  config: ["absent", "empty", "filled"],
  resetParams: ["absent", "object", "array"],

  // Replies
  junk: ["skip", "refuse"],
  strays: ["skip", "refuse"],
  nullIdError: ["own", "stray"],
  lastLine: ["taken", "dropped"],
  badUtf8: ["replace", "refuse"],
  mostBytes: [2 ** 20, 2 ** 24],
  mostDepth: [128, 500],

  // HTTP
  keepsAlive: EITHER,
  chunked: EITHER,
  extraHeaders: EITHER,
  probe: ["none", "none", "get", "connect"],
  readsStreamToEnd: EITHER,
  readsErrorBody: EITHER,

  // Limits and failures
  budget: ["none", "cuts-call", "between-calls"],
  afterBudget: ["max_duration_exceeded", "skipped"],
  failedStart: ["on-first-step", "on-scenario"],
  otherMajor: ["abort", "stop", "fail-scenario"],

  // Graders
  failedChecks: ["one", "per-grader", "both"],
  implicitPass: EITHER,
  stopsAtFailedGrader: EITHER,
  text: ["exact", "trimmed", "any-case"],
  regex: ["search", "whole"],
  nullText: ["empty", "fails"],
  preferredAlias: ["evaluation_context", "private_thought"],
  subset: ["top-level", "recursive"],

  // What it writes
  reportOrder: ["manifest", "finished", "name"],
  layout: ["reference", "own"],
  audit: ["in-report", "given-file", "both", "own-file", "none"],
  failedGraderStatus: ["ok", "failed"],
  runReason: ["first", "last", "ok"],
  exitStatus: [0, 1, 2],
};

/** A number that depends on nothing but its arguments. */
export const hashOf = (...words) =>
  createHash("sha256").update(words.join(" ")).digest().readUInt32LE();

/**
 * Each choice is drawn by its name, so that adding one changes no other. `changes` may also plant a
 * `fault`.
 */
export function designOf(seed, changes = {}) {
  const drawn = Object.entries(CHOICES).map(([name, options]) => [
    name,
    options[hashOf(seed, name) % options.length],
  ]);
  const design = { seed, ...Object.fromEntries(drawn), ...changes };
  // The outcomes of steps must be in one place or the other.
  return design.audit === "none" ? { ...design, layout: "reference" } : design;
}
