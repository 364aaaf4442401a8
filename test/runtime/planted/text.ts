// Runtimes that text upsets, modelled on public bug reports. `kind` is what the advice must name.
import { Failure } from "../../../examples/runtime/failure.js";
import { after, beforeSaving, fault, onStep } from "./wrap.js";

const upsetBy = (kind, planted) => ({ ...planted, kind });

function crash(message) {
  console.error(message);
  process.exit(1);
}

const onErrorMessage = (use) => ({
  "client.resultOf"(read, reply, id) {
    if (typeof reply.error?.message === "string") use(reply.error.message);
    return read(reply, id);
  },
});

/**
 * As a template engine does with no variables: names and comments vanish, and any other tag is an
 * error.
 */
function render(template) {
  const text = template.replace(/\{\{\s*[\w.]+\s*\}\}|\{#.*?#\}/gs, "");
  if (/\{[{#%]|#\}/.test(text)) crash("the template does not compile");
  return text;
}

/** As Nunjucks does with comments alone. */
function dropComments(template) {
  const text = template.replace(/\{#.*?#\}/gs, "");
  if (/\{#|#\}/.test(text)) crash("expected the end of a comment");
  return text;
}

const MISSING_VALUES = ["", "None", "null", "NULL", "N/A", "n/a", "NA", "NaN", "nan"];

const modelled = [
  upsetBy(
    "console tags",
    fault(
      "prints errors with console markup",
      "error/any-text",
      onErrorMessage((message) => /\[\/\w*\]/.test(message) && crash("a tag closes nothing")),
    ),
  ),
  upsetBy(
    "braces",
    fault(
      "logs errors as format strings",
      "error/any-text",
      onErrorMessage(
        (message) => /[{}]/.test(message.replace(/\{\{|\}\}/g, "")) && crash("KeyError"),
      ),
    ),
  ),
  upsetBy(
    "template tags",
    fault(
      "renders inputs as templates",
      "request/any-text",
      onStep((send, input) => send(render(input))),
    ),
  ),
  upsetBy(
    "constants",
    fault(
      "reads answers back as missing values",
      "accept/any-text",
      after("results.readStepResult", (result) => {
        if (MISSING_VALUES.includes(result.public_output)) result.public_output = null;
      }),
    ),
  ),
  upsetBy(
    "markers of a stream",
    fault(
      "ends the stream at any [DONE]",
      "accept/any-text",
      after("client.parseMessage", (_, text) => {
        if (text.includes("[DONE]")) throw new Failure("transport_error", "the stream has ended");
      }),
    ),
  ),
];

/** From reports that were chosen without sight of the table of text. */
const reported = [
  {
    source: "https://github.com/promptfoo/promptfoo/issues/1283",
    kind: "template tags",
    ...fault(
      "takes a part of an input for a comment",
      "request/any-text",
      onStep((send, input) => send(dropComments(input))),
    ),
  },
  {
    source: "https://github.com/buildinghumanetech/humanebench/issues/95",
    kind: "dollar signs",
    ...fault("puts the answer into the judge's prompt with replace", "judge/sees-field", {
      "judge.askJudge": (ask, prompt, text, seconds) =>
        ask(prompt, "Reply: {reply}".replace("{reply}", text), seconds),
    }),
  },
  {
    source: "https://github.com/open-compass/VLMEvalKit/pull/1651",
    kind: "constants",
    ...fault("reads graders' values as missing", "grader/any-text", {
      "graders.matches": (matches, condition, text, value) =>
        !MISSING_VALUES.includes(value) && matches(condition, text, value),
    }),
  },
  {
    source: "https://github.com/xmlrunner/unittest-xml-reporting/issues/48",
    kind: "markup characters",
    ...fault(
      "writes failures as CDATA",
      "error/any-text",
      beforeSaving(({ scenarios }) => {
        const checks = scenarios.flatMap(({ steps }) => steps).flatMap(({ checks }) => checks);
        const failures = checks.filter(({ passed }) => !passed);
        if (failures.some(({ reasoning }) => reasoning.includes("]]>"))) crash("']]>' in CDATA");
      }),
    ),
  },
];

export const textFaults = [...modelled, ...reported];
