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
    "runner.py:71 NumberReplacer 1": "every caller gives a timeout",
    "runner.py:290 ReplaceFalseWithTrue 0": NEVER_READ,
    "runner.py:291 ReplaceFalseWithTrue 1": NEVER_READ,
  },
  wording: {
    "conformance.py:26 AddNot 6": MESSAGE,
    "conformance.py:26 ReplaceUnaryOperator_Delete_Not 3": MESSAGE,
    "graders.py:77 AddNot 6": MESSAGE,
    "graders.py:205 AddNot 21": MESSAGE,
    "runner.py:232 ReplaceOrWithAnd 3": MESSAGE,
    "runner.py:558 AddNot 40": "the log swaps PASS and FAIL",
    "runner.py:560 ReplaceUnaryOperator_Delete_Not 17": "which reasons are logged",
  },
  legal: {
    "audit.py:90 NumberReplacer 17": DIGITS,
    "audit.py:154 NumberReplacer 60": DIGITS,
  },
};

export function labelOf(name) {
  const kind = Object.keys(LABELS).find((each) => name in LABELS[each]);
  return kind ? { kind, why: LABELS[kind][name] } : { kind: "missed" };
}
