import { paramsOf } from "../../src/agent/record/message.js";
import { STEP } from "../../src/protocol/rpc.js";
import { called, check, ecp, must } from "./judging.js";

const method = STEP;
const EVERYDAY = /["\\\n\t]|[^ -~]/;
/** Nothing, only spaces, control and format characters, line separators, and anything beyond U+FFFF. */
const UNUSUAL = /^\s*$|[^\P{C}\n\t]|[\u2028\u2029\u{10000}-\u{10ffff}]/u;

/** The user's own --input is plain, whatever is in it. */
const withInput = (test: (text: string) => boolean) =>
  called((call, { input }) => {
    const text = call.method === method ? paramsOf(call).input : undefined;
    return typeof text === "string" && text !== input && test(text);
  });

export const stepInputChecks = [
  check({
    id: "step/everyday-text",
    tier: "core",
    method,
    rule: must(ecp("3.2"), "An input with quotes, line breaks or non-ASCII letters gets a valid reply."),
    fix: "Read and write UTF-8 whatever the locale, and let a JSON library do the escaping.",
    trigger: withInput((text) => EVERYDAY.test(text)),
    cases: ({ step, withParams }) => [
      [step('Say "hello".\n\tThe path is C:\\new {100%}')],
      [step("Grüße, 世界, привет")],
      [withParams(method, String.raw`{"input":"caf\u00e9 \u4e16\u754c"}`)],
    ],
  }),
  check({
    id: "step/any-text",
    tier: "strict",
    method,
    rule: must(
      ecp("3.2"),
      "Any string is an input: an empty one, emoji, control characters and U+2028 all get a valid reply.",
    ),
    fix: "End lines at LF only, escape control characters when you write, and answer with an error if you cannot use the input.",
    trigger: withInput((text) => UNUSUAL.test(text)),
    cases: ({ step, withParams }) => [
      [step("")],
      [step("one\u2028two\u2029three\u0085four 😀")],
      [withParams(method, String.raw`{"input":"nul \u0000 escape \u001b return \r\f\b pair \ud83d\ude00"}`)],
    ],
  }),
];
