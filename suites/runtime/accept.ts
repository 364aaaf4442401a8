// Legal replies that a careless runtime refuses or misreads.
import { ecp, hardened, jsonRpc, PRACTICE, REFERENCE, strict } from "../../src/core/check.js";
import { isObject, type JsonObject, membersOf, objectsIn } from "../../src/protocol/json.js";
import { both, giving, http, passing, saying } from "../../src/runtime/case/builders.js";
import { contains, equals, on, uses } from "../../src/runtime/case/graders.js";
import { expectedFor, pauses, stringsIn } from "../../src/runtime/case/model.js";
import { FOREIGN_NAMES, under } from "../../src/runtime/case/samples.js";
import { wasSent } from "../../src/runtime/record/record.js";
import { faultCheck } from "./classify.js";
import { check, checkWith } from "./define.js";
import { anyStep, demand, eachLaterStep } from "./judging.js";
import { hasForeignNames, OPTIONAL_MEMBERS, unknownNames } from "./result-names.js";

const NULLS = under(OPTIONAL_MEMBERS, null);

/** Texts up to this length are what every runtime meets. */
export const PLAIN_LETTERS = 500;

/** A trigger in a step's legal result. */
function anyResult(test: (result: JsonObject) => boolean) {
  return anyStep(
    ({ result }) => isObject(result) && !expectedFor({ result }, "step") && test(result),
  );
}

function hasAbsentOrEmptyMember(result: JsonObject): boolean {
  const isEmpty = (value: unknown) => ["null", '""', "[]", "{}"].includes(JSON.stringify(value));
  const hasNoArguments = (call: JsonObject) => Object.keys(membersOf(call.arguments)).length === 0;
  return (
    result.public_output === undefined ||
    OPTIONAL_MEMBERS.some((name) => isEmpty(result[name])) ||
    objectsIn(result.tool_calls).some(hasNoArguments)
  );
}

const PAUSED = giving({ status: "paused", public_output: "Waiting" }, equals("Waiting"));

const FOREIGN_CALL = { name: "add", ...under(FOREIGN_NAMES.arguments, { a: 1 }) };

const resultCheck = checkWith({ method: "agent/step", cause: "wrong-request" });

export const acceptChecks = [
  resultCheck({
    id: "accept/paused",
    rule: strict(ecp("3.2"), 'The status "paused" is a legal result, and it is graded.'),
    fix: 'Treat "paused" as you treat "done".',
    trigger: anyResult(({ status }) => status === "paused"),
    alone: "by-totals",
    cases: both([PAUSED]),
  }),
  resultCheck({
    id: "accept/after-paused",
    rule: hardened(REFERENCE, 'After a step with the status "paused", the scenario goes on.'),
    fix: 'Send the next step after "paused", as you do after "done".',
    judge: eachLaterStep((step, before, { aborted }) => {
      if (aborted || !before.graded || !pauses(before.spec) || step.inAftermath) return undefined;
      if (step.situation === "over-budget") return undefined;
      return demand(wasSent(step), step, {
        expected: `step ${step.key} is sent`,
        actual: "it was not",
      });
    }),
    cases: both([PAUSED, passing]),
  }),
  resultCheck({
    id: "accept/optional-members",
    rule: strict(ecp("3.2"), "Every member of a result but status may be absent, null or empty."),
    fix: "Require only status, and expect null wherever a member may be absent, also in graders and sums.",
    trigger: anyResult(hasAbsentOrEmptyMember),
    cases: both([
      giving({}),
      giving(NULLS, uses("search")),
      giving(NULLS, contains("anything")),
      giving({ public_output: "", evaluation_context: "", logs: "", tool_calls: [], usage: {} }),
      giving({ tool_calls: [{ name: "search" }] }, uses("search")),
      giving(
        { tool_calls: [{ name: "search" }, { name: "search", arguments: {} }] },
        uses("search", { page: 1 }),
      ),
      passing,
    ]),
  }),
  resultCheck({
    id: "accept/extra-members",
    rule: strict(ecp("8"), "The schemas allow unknown members in a result, a tool call and usage."),
    fix: "Ignore members that you do not know.",
    trigger: anyResult((result) => unknownNames(result).some(({ isOtherCase }) => !isOtherCase)),
    cases: both([
      giving(
        { public_output: "Done", error: "none", id: 0, checks: [], exit_reason: "timeout" },
        equals("Done"),
      ),
      giving(
        { public_output: "Done", tool_calls: [{ id: "c1", name: "add", arguments: { a: 1 } }] },
        uses("add"),
      ),
      giving({
        public_output: "Done",
        usage: { input_tokens: 3, cost: 0.5, details: { cached: 1 }, model: "m" },
      }),
    ]),
  }),
  faultCheck({
    id: "result/name-case",
    plays: "name-case",
    rule: strict(
      jsonRpc("2"),
      "Member names are case-sensitive: Status is not status, and Usage is an unknown member.",
    ),
    fix: "Match names exactly. Go's encoding/json ignores case when it fills a struct, so decode into a map first.",
    trigger: anyResult((result) => unknownNames(result).some(({ isOtherCase }) => isOtherCase)),
    alone: "by-totals",
    cases: [
      giving({ public_output: "Done", Public_Output: "Other" }, equals("Done")),
      giving({ public_output: "Done", Usage: 7, LOGS: [] }),
      giving({ public_output: "Done", Tool_Calls: [{ name: "add" }] }, uses("add")),
      giving(
        { public_output: "Done", tool_calls: [{ name: "add", arguments: { a: 1 }, Name: "sub" }] },
        uses("add"),
      ),
    ].map((step) => http([step])),
  }),
  faultCheck({
    id: "accept/extra-envelope-member",
    plays: "extra-members",
    rule: hardened(REFERENCE, "An unknown member beside jsonrpc, id and result is ignored."),
    fix: "Read the members of the envelope that you need, and do not refuse others.",
  }),
  resultCheck({
    id: "accept/foreign-names",
    rule: hardened(
      PRACTICE,
      "Members with another library's names, such as args or prompt_tokens, change no result.",
    ),
    fix: "Read only ECP's own names. An agent that relies on your fallback would fail under every other runtime.",
    trigger: anyResult(hasForeignNames),
    alone: "by-totals",
    cases: [
      http([
        giving(under(FOREIGN_NAMES.text, "Done"), contains("Done")),
        giving(under(FOREIGN_NAMES.text, "Done"), on("evaluation_context", contains("Done"))),
        giving(under(FOREIGN_NAMES.calls, [{ name: "add" }]), uses("add")),
      ]),
      http([giving({ tool_calls: [FOREIGN_CALL] }, uses("add", { a: 1 }))]),
      http([
        giving({ public_output: "Done", ...under(FOREIGN_NAMES.text, "Other") }, equals("Done")),
        giving({
          usage: { input_tokens: 3, output_tokens: 2, ...under(FOREIGN_NAMES.counts, 100) },
        }),
      ]),
    ],
  }),
  resultCheck({
    id: "accept/large-reply",
    rule: strict(ecp("2"), "A reply is read whole, though it is longer than a buffer or a pipe."),
    fix: "Collect bytes until the end of the line or body, and raise any fixed limit on a line, such as 64 KiB.",
    trigger: anyStep(
      ({ outputPadding = 0, result }) =>
        outputPadding + stringsIn(result).join("").length > PLAIN_LETTERS,
    ),
    alone: "by-totals",
    cases: both(
      [5000, 70_000, 300_000].map((outputPadding) => ({
        ...saying("The end", contains("The end")),
        outputPadding,
      })),
    ),
  }),
  resultCheck({
    id: "accept/large-counts",
    rule: strict(ecp("3.2"), "A token count may be any integer from 0 up."),
    fix: "Hold counts in 64 bits, and do not take 0 for a missing value.",
    trigger: anyResult(({ usage }) =>
      Object.values(membersOf(usage)).some((count) => Number(count) >= 2 ** 31),
    ),
    cases: both(
      [0, 2 ** 31, 2 ** 40].map((input_tokens) =>
        giving({ public_output: "Done", usage: { input_tokens } }),
      ),
    ),
  }),
  check({
    id: "accept/split-writes",
    rule: strict(ecp("2"), "A reply may arrive in any number of pieces."),
    fix: "Do not take one read for one message; buffer bytes, and decode them only as whole characters.",
    trigger: anyStep(({ cuts }) => cuts !== undefined),
    cases: both([
      { ...passing, cuts: [1, 20, -1] },
      { ...saying("日本語", equals("日本語")), cuts: [-5, -6, -8] },
    ]),
  }),
  faultCheck({
    id: "accept/json-spelling",
    plays: "json-spelling",
    rule: strict(
      "RFC 8259",
      "A reply may order, space and escape its JSON in any way, and its line may end with CR LF.",
    ),
    fix: "Parse each line as JSON before looking at it.",
  }),
];
