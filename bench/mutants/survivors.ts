// Why no check catches a mutant. Model-labelled, from each diff and the code around it.
// A survivor that is not listed here counts as missed.

export const KINDS = {
  unseen: "nothing that the runtime does or writes is changed",
  wording: "only the words of a log line or a message are changed",
  legal: "it can be seen, and ECP and the rulings allow both behaviours",
};

const NEVER_READ = "run_scenarios sets it anew before it is read";
const DIGITS = "ECP sets no number of decimals";
const MESSAGE = "the text of an error or of a check's reasoning";

const LABELS = {
  unseen: {
    "audit.py:139 ReplaceComparisonOperator_Eq_Is 0": "every status is that very string object",
    "graders.py:56 ReplaceFalseWithTrue 2": "validation refuses such a grader first",
    "graders.py:64 ReplaceComparisonOperator_Eq_GtE 5": "regex is the only condition left",
    "graders.py:74 NumberReplacer 2": "validation refuses such a grader first",
    "manifest.py:119 ReplaceComparisonOperator_Eq_GtE 5": "jsonl is the only type left",
    "graders.py:143 ReplaceFalseWithTrue 8": "every type of grader sets it anew",
    "graders.py:145 NumberReplacer 16": "every type of grader sets it anew",
    "graders.py:201 ReplaceOrWithAnd 11": "every valid tool call has a name",
    "manifest.py:46 ReplaceComparisonOperator_Eq_Is 3":
      "it guards a test that the member's type has made already",
    "runner.py:431 AddNot 28":
      "what a started agent causes is handled above, and one that is not started has no process",
    "runner.py:71 NumberReplacer 1": "every caller gives a timeout",
    "runner.py:290 ReplaceFalseWithTrue 0": NEVER_READ,
    "runner.py:291 ReplaceFalseWithTrue 1": NEVER_READ,
  },
  wording: {
    "conformance.py:26 AddNot 6": MESSAGE,
    "conformance.py:26 ReplaceUnaryOperator_Delete_Not 3": MESSAGE,
    "graders.py:77 AddNot 6": MESSAGE,
    "graders.py:205 AddNot 21": MESSAGE,
    "graders.py:175 ReplaceOrWithAnd 4": MESSAGE,
    "runner.py:553 AddNot 39": "a line of the debug log",
    "runner.py:560 AddNot 41": "which reasons are logged",
    "runner.py:560 ReplaceComparisonOperator_Eq_GtE 4": "which reasons are logged",
    "runner.py:232 ReplaceOrWithAnd 3": MESSAGE,
    "runner.py:558 AddNot 40": "the log swaps PASS and FAIL",
    "runner.py:560 ReplaceUnaryOperator_Delete_Not 17": "which reasons are logged",
  },
  legal: {
    "audit.py:90 NumberReplacer 17": DIGITS,
    "audit.py:154 NumberReplacer 60": DIGITS,
    "audit.py:154 NumberReplacer 61": DIGITS,
    "manifest.py:100 ReplaceAndWithOr 1":
      "nothing says what a scenario with both steps and a dataset plays",
    "runner.py:92 NumberReplacer 4": "an agent gets 3 s to end in place of 2",
    "runner.py:342 ReplaceAndWithOr 2": "the run may have the exit_reason of any of its failures",
  },
};

export function labelOf(name) {
  const kind = Object.keys(LABELS).find((each) => name in LABELS[each]);
  return kind ? { kind, why: LABELS[kind][name] } : { kind: "missed" };
}
