// Subjects that are legal but for one subtle fault, for measuring what the fuzzer finds and how far it shrinks.
// `minimum` is the fewest messages (agents) or manifest steps (runtimes) that show the fault. The base agent serves
// steps before initialize, so an initialize counts only where the fault needs it.
import { nodeCommand } from "../../test/support/paths.js";

const ENDPOINT = "http://127.0.0.1:{port}/ecp";
const agentCommand = (...fault) => nodeCommand("bench/subjects/agent", ...fault);
const runtimeCommand = (...fault) => nodeCommand("bench/subjects/runtime", ...fault);
const overHttp = (command) => ({ start: `${command} --http {port}`, target: ENDPOINT });

const agent = (name, minimum, about) => ({ name, about, target: agentCommand(name), minimum });
const httpAgent = (name, minimum, about) => ({
  name,
  about,
  ...overHttp(agentCommand(name)),
  minimum,
});
const runtime = (name, minimum, about) => ({ name, about, target: runtimeCommand(name), minimum });

export const subtleAgents = [
  agent("reset-reset-step", 3, "Crashes on a step that follows two resets"),
  agent(
    "error-then-initialize",
    2,
    "Sends both an error and a result for an initialize right after an unknown method",
  ),
  agent("id-type-confused", 2, 'Answers the id "7" with 7 once it has seen 7, and the reverse'),
  agent("id-table-full", 65, "Answers the 65th request with the id of the first"),
  agent("step-counter-wraps", 128, "Reports a negative token count on the 128th step"),
  agent("resets-leak", 100, "Prints a warning on stdout at the 100th reset"),
  agent("trailing-backslash", 1, "Sends a parse error when one string ends in a backslash"),
  agent("brace-in-string", 1, "Sends a parse error when a string holds an unclosed brace"),
  agent("percent-in-method", 1, "Crashes on an unknown method with a stray percent sign"),
  agent("inherited-method", 1, "Takes names such as toString and constructor for methods"),
  agent("combining-mark-in-id", 1, "Composes the letters and combining marks of an id"),
  agent("nul-in-id", 1, "Cuts an id at its first NUL"),
  agent("bom-in-id", 1, "Strips U+FEFF from an id"),
  agent("dollar-in-id", 1, "Alters an id that holds $$ or $&"),
  agent("input-near-1024-bytes", 1, "Crashes on an input of 1017 to 1024 bytes"),
  agent("nel-ends-line", 1, "Takes a raw U+0085 for the end of the line"),
  agent("line-near-4096-bytes", 1, "Sends a parse error for lines of 4089 to 4096 bytes"),
  agent("cut-inside-character", 1, "Crashes when a read ends inside a character"),
  agent("cut-between-cr-and-lf", 1, "Sends a parse error when CR and LF arrive in different reads"),
  agent(
    "escaped-id-key",
    1,
    "Takes a request for a notification when the key id is spelled with an escape",
  ),
  agent(
    "nested-id-first",
    1,
    "Answers with a nested integer id that comes before the request's own",
  ),
  agent("null-in-config-list", 1, "Crashes on a config that holds a list with a null in it"),
  httpAgent(
    "http-header-case",
    1,
    "Sends 415 unless the header is spelled Content-Type or content-type",
  ),
  httpAgent(
    "http-cut-inside-character",
    1,
    "Corrupts an id when a piece of the body ends inside one of its characters",
  ),
  httpAgent(
    "http-notifications-leak",
    9,
    "Sends 503 to every POST after eight that needed no reply",
  ),
];

export const subtleRuntimes = [
  runtime(
    "tenth-step-not-skipped",
    10,
    "Sends the tenth step of a scenario that failed at steps 2 to 9",
  ),
  runtime("twelfth-scenario", 12, "Starts no agent from the twelfth scenario on"),
  runtime("timeout-then-crash", 2, "Reports a crash as a timeout once any call has timed out"),
  runtime(
    "error-after-pause",
    2,
    "Reports an error reply as a protocol_error if the step before it was paused",
  ),
  runtime(
    "stale-tool-calls",
    2,
    "Grades the tool calls of the step before when a step has an empty list",
  ),
  runtime(
    "negation-leaks-to-regex",
    1,
    "Inverts a regex grader that follows a does_not_contain grader",
  ),
  runtime(
    "falsy-argument",
    1,
    "Passes a tool_usage grader whose unmet argument is 0, false, null or empty",
  ),
  runtime("dollar-in-input", 1, "Alters an input that holds $$, $&, $` or $'"),
  runtime(
    "ligature-in-output",
    1,
    "Expands ligatures such as U+FB01 in an output before grading it",
  ),
  runtime("line-near-4096-bytes", 1, "Drops the end of a reply line of 4033 to 4096 bytes"),
  runtime("count-over-int32", 1, "Refuses a token count of 2^31 or more"),
  runtime("percent-in-error", 1, "Aborts on an error message with a stray percent sign"),
  runtime("nel-ends-line", 1, "Takes a raw U+0085 in a stdio reply for the end of the line"),
  runtime("output-near-1000-characters", 1, "Aborts on a public_output of 1001 to 1099 characters"),
  runtime("cut-inside-character", 1, "Grades corrupted text when a read ends inside a character"),
  runtime(
    "sse-cut-between-cr-and-lf",
    1,
    "Ends an SSE event of several lines when CR and LF arrive in different reads",
  ),
];

/** The same programs with no fault: any finding on these is a false alarm. */
export const soundAgents = [
  { name: "sound", target: agentCommand() },
  { name: "http-sound", ...overHttp(agentCommand()) },
];
export const soundRuntimes = [{ name: "sound", target: runtimeCommand() }];
