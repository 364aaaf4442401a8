// Agents that text upsets, modelled on public bug reports. test/agent/text-agent.ts plays them.
import { nodeCommand } from "../../support/paths.js";
import { REPORTED_FAULTS } from "./text-reports.js";
import { exitingOn, quoting, raisingOn } from "./text-steps.js";

function isJsonContainer(text) {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

/**
 * What each does at a step, the check that it fails, and the kinds of text whose advice is true of it.
 * One with no `breaks` only says the wrong thing, which is for a manifest's graders to find.
 */
export const TEXT_FAULTS = {
  "drops-status-at-apostrophe": {
    breaks: "step/everyday-text",
    kinds: ["quotes"],
    step: (input) => (input.includes("'") ? { public_output: "Noted" } : quoting(input)),
  },
  "counts-special-tokens": {
    breaks: "step/everyday-result",
    kinds: ["special tokens"],
    step: raisingOn((input) => input.includes("<|endoftext|>"), "disallowed special token"),
  },
  "expands-tilde": {
    breaks: "step/everyday-result",
    kinds: ["paths"],
    step: raisingOn((input) => /(^|\s)~[^\s/]+\//.test(input), "no such home directory"),
  },
  "input-as-replacement": {
    breaks: "step/everyday-result",
    kinds: ["backslashes"],
    step: raisingOn((input) => /\\[^\Wabfnrtv0_]/.test(input), "bad escape in a replacement"),
  },
  "input-as-search-query": {
    breaks: "step/everyday-result",
    kinds: ["search operators"],
    step: raisingOn((input) => /\w-\w/.test(input), "no such column"),
  },
  "input-as-option": {
    breaks: "step/everyday-text",
    kinds: ["options"],
    step: exitingOn((input) => input.startsWith("-")),
  },
  "parses-arguments-twice": {
    breaks: "step/everyday-result",
    kinds: ["JSON documents", "constants"],
    step: raisingOn(isJsonContainer, "the tool's argument must be a string"),
  },
  "splits-at-code-fence": {
    breaks: "step/everyday-result",
    kinds: ["markers of a model's reply"],
    step: raisingOn((input) => input.includes("```"), "the model's answer is not JSON"),
  },
  "takes-402-for-unpaid-bill": {
    step: (input) => quoting(/\b402\b/.test(input) ? "Top up your account." : input),
  },
  "repairs-arguments": {
    step: (input) => quoting(input.replaceAll("}{", ",")),
  },
  // Only the fuzzer of a stubbed agent can find this one, from the word in its reply.
  "breaks-on-own-command": {
    step(input) {
      if (input.includes("/inventory")) return { status: "listing" };
      return { status: "done", public_output: "I did not follow. Try /inventory." };
    },
  },
  ...REPORTED_FAULTS,
};

export const textAgent = (name) => ({ target: nodeCommand("test/agent/text-agent", name) });
