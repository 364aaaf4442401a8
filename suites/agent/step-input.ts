import type { Cases } from "../../src/agent/check.js";
import { isDeclined, isLoneCall } from "../../src/agent/record/calls.js";
import { paramsOf } from "../../src/agent/record/message.js";
import type { Call } from "../../src/agent/record/record.js";
import { core, ecp, hardened, PRACTICE, strict } from "../../src/core/check.js";
import { STEP } from "../../src/protocol/ecp.js";
import { complaint, givesResult } from "./complaints.js";
import { called, eachCall, isFromManifest, stepCheck } from "./judging.js";

const EVERYDAY = /["\\\n\t]|[^ -~]/;
/** Nothing, only spaces, control and format characters, line separators, and anything beyond U+FFFF. */
const UNUSUAL = /^\s*$|[^\P{C}\n\t]|[\u2028\u2029\u{10000}-\u{10ffff}]/u;

/** The user's own --input is plain, whatever is in it. */
const withInput = (test: (text: string) => boolean) =>
  called((call, { input }) => {
    const text = call.method === STEP ? paramsOf(call).input : undefined;
    return typeof text === "string" && text !== input && test(text);
  });

const PUNCTUATION = 'Say "hello".\n\tThe path is C:\\new {100%}';
const [ALPHABETS, ESCAPED] = ["Grüße, 世界, привет", "café 世界"];
const everydaySteps: Cases = ({ step, withParams }) => [
  [step(PUNCTUATION)],
  [step(ALPHABETS)],
  [withParams(STEP, String.raw`{"input":"caf\u00e9 \u4e16\u754c"}`)],
];

const TOO_LARGE = complaint("http-status", "a result for the request for agent/step", "HTTP 413", {
  detail: "413",
  advice: "Raise the server's limit on the size of a body.",
});

/** Generated text does not count: it may be nonsense, or an order that the agent is right to turn down. */
const isEveryday = (call: Call) =>
  (isFromManifest(call.exchange) && !call.exchange.move.reordered) ||
  [PUNCTUATION, ALPHABETS, ESCAPED].some((text) => text === paramsOf(call).input);

export const stepInputChecks = [
  stepCheck({
    id: "step/everyday-text",
    rule: core(
      ecp("3.2"),
      "An input with quotes, line breaks or non-ASCII letters gets a valid reply.",
    ),
    fix: "Read and write UTF-8 whatever the locale, and let a JSON library do the escaping.",
    trigger: withInput((text) => EVERYDAY.test(text)),
    cases: everydaySteps,
  }),
  stepCheck({
    id: "step/everyday-result",
    rule: hardened(
      PRACTICE,
      "A step with everyday text, or from the manifest, gives a result and not an error.",
    ),
    fix: "Fix what raises the error: often text is encoded as ASCII, or used as a format string. To decline an input, say so in public_output, since a runtime takes an error for a failed step and skips the rest of the scenario.",
    exempt: ({ hasFailed }) =>
      hasFailed("step/answers") && "The plain step gives no result either: see step/answers.",
    judge: eachCall(
      (call, { input }) =>
        call.method === STEP &&
        isEveryday(call) &&
        paramsOf(call).input !== input &&
        call.exchange.before.isReady,
      (call, record) =>
        isDeclined(call.exchange)
          ? TOO_LARGE
          : isLoneCall(call)
            ? givesResult(call, record)
            : undefined,
    ),
    cases: everydaySteps,
  }),
  stepCheck({
    id: "step/any-text",
    rule: strict(
      ecp("3.2"),
      "Any string is an input: an empty one, emoji, control characters and U+2028 all get a valid reply.",
    ),
    fix: "Let a JSON library read and write the text, and treat no character in it as the end of a message. If you cannot use an input, answer with an error such as -32000.",
    trigger: withInput((text) => UNUSUAL.test(text)),
    cases: ({ step, withParams }) => [
      [step("")],
      [step("one\u2028two\u2029three\u0085four 😀")],
      [
        withParams(
          STEP,
          String.raw`{"input":"nul \u0000 escape \u001b return \r\f\b pair \ud83d\ude00"}`,
        ),
      ],
    ],
  }),
];
