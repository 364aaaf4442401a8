// Each normative statement of ECP 1.0-draft, in our words, with the checks for it, or the reason why it has none.
const checked = (statement, ids) => ({ statement, ids: ids.split(/\s+/), reason: "" });
const unchecked = (statement, reason) => ({ statement, ids: [], reason });

export const SECTIONS = {
  "§2 Transports": [
    checked(
      "Messages are JSON-RPC 2.0.",
      `jsonrpc/* json/* id/* notification/* params/* batch/* limits/* session/* request/envelope envelope/*
      error/malformed accept/json-spelling accept/split-writes accept/large-reply`,
    ),
    checked(
      "On stdio, the runtime starts the agent.",
      "run/one-agent-per-scenario crash/cannot-start",
    ),
    checked(
      "On stdio, a request is one object on one line.",
      "request/envelope stdio/crlf stdio/blank-line",
    ),
    checked(
      "On stdio, a response is one object on one line.",
      "stdio/one-line stdio/only-replies stdio/response-object noise/before-reply noise/stderr-logs",
    ),
    unchecked(
      "An HTTP agent has one endpoint, by convention `/ecp`.",
      "The path is free, and others are not probed.",
    ),
    checked(
      "A client sends each message as a POST of `application/json`.",
      "request/http-post request/http-query http/origin-optional",
    ),
    checked("A client accepts both JSON and SSE.", "request/http-accept http/equivalent-headers"),
    checked(
      "A POST with requests is answered as JSON or in SSE `data` events.",
      "http/content-type http/concurrent-clients http/open-stream http/result-status http/sse-* sse/* endpoint/any-json-response endpoint/no-reply",
    ),
    checked(
      "A POST with only notifications or responses gets 202 and no body.",
      "http/notification-accepted http/response-accepted",
    ),
    checked("A GET opens an SSE stream, or gets 405.", "http/get"),
    checked("A local server should bind to 127.0.0.1.", "http/loopback-only"),
    checked("A local server should validate `Origin`.", "http/origin-validated"),
  ],
  "§3.1 agent/initialize": [
    checked(
      "The runtime sets an agent up with it.",
      "request/initialize-first initialize/answers initialize/again",
    ),
    checked(
      "Its params are `protocol_version` and an optional `config`.",
      "request/initialize-params initialize/config negotiation/offers-version",
    ),
    checked(
      "Its result has `name` and `capabilities`.",
      "initialize/name initialize/capabilities handshake/invalid-result handshake/any-capabilities",
    ),
    checked(
      "Its result names the selected version as `MAJOR.MINOR`.",
      "version/named version/format negotiation/malformed-version",
    ),
    unchecked(
      "The runtime offers the highest version that it supports.",
      "Only the runtime knows which that is.",
    ),
    checked(
      "With another major version, the agent answers -32001, or the runtime sends no step.",
      "version/other-major negotiation/other-major",
    ),
    checked(
      "With another minor version, both use the lower.",
      "version/lower-minor negotiation/higher-minor",
    ),
    checked(
      "An agent with no version is legacy 0.1, and the runtime goes on.",
      "negotiation/legacy-agent",
    ),
    checked("It warns of that once per run.", "negotiation/legacy-warning"),
    checked("A runtime that offers no version is still served.", "version/no-offer"),
  ],
  "§3.2 agent/step": [
    checked(
      "Its `input` is a string.",
      "request/step-input request/any-text request/large-input step/answers step/repeated step/*-text",
    ),
    checked(
      "`status` is `done` or `paused`.",
      "step/status result/status result/values accept/paused",
    ),
    checked(
      "The text members are each a string or null.",
      "step/text-fields result/member-types accept/optional-members accept/any-text accept/extra-members",
    ),
    checked("`private_thought` is a deprecated name of `evaluation_context`.", "grader/alias"),
    unchecked(
      "New agents should write `evaluation_context`, and keep it concise.",
      "What a model says is not judged.",
    ),
    checked(
      "`tool_calls` is null, or lists names with arguments.",
      "step/tool-calls result/member-types result/values",
    ),
    checked(
      "Token counts are optional, and MUST be integers of at least 0.",
      "step/usage step/usage-not-null result/values result/borderline accept/large-counts",
    ),
    checked("A result answers the input of its own step.", "state/answers-own-step"),
    checked("The counts are those of one step.", "state/usage-per-step"),
    checked("An agent that cannot count SHOULD leave `usage` out.", "step/usage-not-zeros"),
    checked("The runtime tells unreported usage from zero.", "audit/usage-null"),
  ],
  "§3.3 agent/reset": [
    checked("It takes no params, and its result is `true`.", "reset/* step/after-reset"),
    checked("It clears transient state.", "state/reset-clears state/reset-ends-pause"),
  ],
  "§5 Manifest": [
    checked(
      "A manifest has a version, a name, a target and scenarios.",
      "run/any-manifest manifest/any-yaml run/long run/http-target",
    ),
    checked(
      "`text_match` has four conditions.",
      "grader/contains grader/equals grader/does-not-contain grader/regex grader/any-text grader/no-text grader/each-counts",
    ),
    checked(
      "`tool_usage` matches a name and a subset of arguments.",
      "grader/tool-* grader/any-arguments",
    ),
    checked("`llm_judge` grades by a prompt.", "judge/*"),
    checked("A text grader can read any of three members.", "grader/field grader/alias"),
  ],
  "§6 Execution boundaries": [
    checked(
      "A runtime MUST bound each call by a timeout.",
      "timeout/* reset/bounded handshake/hang handshake/late-reply sse/left-open",
    ),
    checked("It may bound the run too, independently of that.", "budget/*"),
    checked(
      "On a breach, a crash or a violation it MUST degrade, and not abort.",
      "degrade/no-abort run/many-faults handshake/any-reply noise/*",
    ),
    checked("The step is recorded as failed.", "degrade/step-failed degrade/unstarted-scenario"),
    checked("The rest of its scenario is `skipped`.", "degrade/rest-*"),
    checked("The run goes on with the next scenario.", "degrade/next-scenario"),
    checked(
      "A step with no result MUST add a failed check.",
      "degrade/failed-check degrade/skipped-check",
    ),
    checked(
      "`ok`: the agent answered, and the graders ran.",
      "run/healthy-steps request/steps-in-turn request/repeated-input grader/all-run grader/scores",
    ),
    checked(
      "`timeout`: no response came in time.",
      "timeout/hang timeout/late-reply report/scenario-reason",
    ),
    checked(
      "`transport_error`: the agent crashed, hung up or was unreachable.",
      "crash/* endpoint/* handshake/crash",
    ),
    checked("`protocol_error`: the reply breaks the specification.", "result/* envelope/*"),
    checked("`agent_error`: the reply is a JSON-RPC error.", "error/* handshake/error"),
    checked(
      "`max_duration_exceeded`: the budget ran out.",
      "budget/steps-recorded budget/run-recorded",
    ),
    checked(
      "Each scenario gets a fresh agent.",
      "degrade/fresh-agent run/fresh-agent run/no-overlap reset/heeded http/initialize-again state/initialize-clears",
    ),
  ],
  "§7 Audit record": [
    checked(
      "Every run SHOULD leave an audit record that fits its schema.",
      "audit/written audit/schema",
    ),
    checked("It has a unique run id, and times.", "audit/run-id audit/timestamps"),
    checked("It names the manifest, its digest and the target.", "audit/manifest audit/digest"),
    checked("It has the agent's metadata, and the limits.", "audit/agent audit/limits"),
    checked(
      "It has each step's latency and `exit_reason`.",
      "audit/steps audit/latency audit/durations report/run-reason",
    ),
    checked(
      "It sums usage, checks, and steps planned and executed.",
      "audit/usage-sums audit/totals audit/matches-*",
    ),
  ],
  "§8 Schemas": [
    checked(
      "A report fits its schema.",
      "run/report-written report/schema report/totals report/nothing-invented",
    ),
    unchecked(
      "A manifest fits its schema.",
      "That binds its author, not a runtime: use `ecp-conformance validate`.",
    ),
  ],
};
