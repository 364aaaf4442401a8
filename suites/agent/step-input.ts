import type { AgentCheck } from "../../src/agent/check.js";
import type { Messages } from "../../src/agent/case/messages.js";
import type { Move } from "../../src/agent/case/move.js";
import { isDeclined, isLoneCall } from "../../src/agent/record/calls.js";
import { owesResult } from "../../src/agent/record/errors.js";
import { paramsOf } from "../../src/agent/record/message.js";
import type { AgentRecord, Call } from "../../src/agent/record/record.js";
import { core, ecp, hardened, PRACTICE, strict } from "../../src/core/check.js";
import { STEP } from "../../src/protocol/ecp.js";
import { unicodeEscape } from "../../src/protocol/json.js";
import { adviceOn, isFromTable } from "../../src/text/pieces.js";
import { MIXED_TEXTS, UNUSUAL_TEXTS, WHOLE_TEXTS } from "../../src/text/samples.js";
import { givesResult } from "./complaints.js";
import { called, type Complaint, eachCall, isFromManifest, stepCheck } from "./judging.js";

const BEYOND_PLAIN_WORDS = /[^a-z\d ]/i;
/** Nothing, only spaces, control and format characters, line separators, and anything beyond U+FFFF. */
const UNUSUAL = /^\s*$|[^\P{C}\n\t]|[\u2028\u2029\u{10000}-\u{10ffff}]/u;

const EVERYDAY_TEXTS = [...MIXED_TEXTS, ...WHOLE_TEXTS];

/** A step's input, unless it is the user's own --input, which is plain whatever is in it. */
function textOf(call: Call, { input }: AgentRecord): string | undefined {
  const text = paramsOf(call).input;
  return call.method === STEP && typeof text === "string" && text !== input ? text : undefined;
}

const withText = (test: (text: string) => boolean) =>
  called((call, record) => {
    const text = textOf(call, record);
    return text !== undefined && test(text);
  });

/** Only everyday text is owed a result: the agent may be right to turn down anything else. */
const isEverydayStep = (call: Call, record: AgentRecord) =>
  textOf(call, record) !== undefined && owesResult(call, record);

const advise: AgentCheck["advise"] = (record) => {
  const ownCalls = record.calls.filter(({ exchange }) => !isFromManifest(exchange));
  return adviceOn(ownCalls.flatMap((call) => textOf(call, record) ?? []));
};

/** A step for each text. The first is written as Python writes JSON, with all beyond ASCII escaped. */
function stepsWith({ step, withParams }: Messages, [first, ...rest]: string[]): Move[][] {
  const escaped = JSON.stringify({ input: first }).replace(/[^ -~]/g, unicodeEscape);
  return [[withParams(STEP, escaped)], ...rest.map((text) => [step(text)])];
}

const TOO_LARGE: Complaint = {
  cause: "http-status",
  expected: "a result for the request for agent/step",
  actual: "HTTP 413",
  detail: "413",
  advice: "Raise the server's limit on the size of a body.",
};

export const stepInputChecks = [
  stepCheck({
    id: "step/everyday-text",
    rule: core(
      ecp("3.2"),
      "An input with punctuation, line breaks, non-ASCII letters or a library's syntax gets a valid reply.",
    ),
    fix: "Treat the input as data wherever it goes, and let a JSON library write the reply, in UTF-8.",
    trigger: withText((text) => BEYOND_PLAIN_WORDS.test(text) || isFromTable(text)),
    advise,
    cases: (send) =>
      stepsWith(
        send,
        EVERYDAY_TEXTS.filter((text) => !UNUSUAL.test(text)),
      ),
  }),
  stepCheck({
    id: "step/everyday-result",
    rule: hardened(
      PRACTICE,
      "A step with everyday text, or from the manifest, gives a result and not an error.",
    ),
    fix: "Fix what raises the error. To decline an input, say so in public_output, since a runtime takes an error for a failed step and skips the rest of the scenario.",
    exempt: ({ hasFailed }) =>
      hasFailed("step/answers") && "The plain step gives no result either: see step/answers.",
    judge: eachCall(isEverydayStep, (call) => {
      if (isDeclined(call.exchange)) return TOO_LARGE;
      const assessment = isLoneCall(call) ? givesResult(call) : undefined;
      // An error for this tool's own text is left to step/answers. The engine moves it here if it
      // goes away without the text.
      return assessment === true || isFromManifest(call.exchange) ? assessment : undefined;
    }),
    trigger: withText(() => true),
    explains: "step/answers",
    advise,
    cases: (send) => stepsWith(send, EVERYDAY_TEXTS),
  }),
  stepCheck({
    id: "step/any-text",
    rule: strict(
      ecp("3.2"),
      "Any string is an input: an empty one, emoji, control characters and U+2028 all get a valid reply.",
    ),
    fix: "Let a JSON library read and write the text, and treat no character in it as the end of a message. If you cannot use an input, answer with an error such as -32000.",
    trigger: withText((text) => UNUSUAL.test(text)),
    advise,
    cases: (send) => [[send.step("")], ...stepsWith(send, UNUSUAL_TEXTS)],
  }),
];
