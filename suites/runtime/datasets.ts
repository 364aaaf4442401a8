// A scenario whose steps are the rows of a file, which only the reference runtime is known to have.
import { hardened, held, PRACTICE, REFERENCE, unsupported } from "../../src/core/check.js";
import { saying, stdio } from "../../src/runtime/case/builders.js";
import { equals } from "../../src/runtime/case/graders.js";
import type { ScenarioPlan, StepPlan } from "../../src/runtime/case/plan.js";
import type { SavedForm } from "../../src/runtime/case/set-ups.js";
import { wasSent } from "../../src/runtime/record/record.js";
import { isEverydayText } from "../../src/text/pieces.js";
import { ALL_TEXTS } from "../../src/text/samples.js";
import { check, type Judge } from "./define.js";
import { adviseOnText } from "./plain-text.js";

const ROWS: StepPlan[] = [
  { ...saying("Paris", equals("Paris")), text: "Capital of France?" },
  { ...saying("Lyon", equals("Nice")), text: 'With a comma, "quotes" and é' },
  { ...saying("Anything"), text: "No answer is given" },
  { ...saying("007", equals("007")), text: "  padded  " },
  { ...saying("One, two", equals("One, two")), text: "Two\nlines" },
];
/** CSV has no agreed way to carry a control character or a lone CR. */
const TEXT_ROWS = ALL_TEXTS.filter(isEverydayText).map((text) => saying(text, equals(text)));
const FORMS: SavedForm[][] = [
  [],
  ["other-line-ends", "no-last-newline", "default-columns"],
  ["blank-lines", "all-quoted", "extra-column"],
];

const hasBom = ({ savedAs = [] }: ScenarioPlan) => savedAs.includes("bom");

/**
 * A judge that the rows of the datasets which `isOwn` takes are sent. Other rules judge those
 * steps.
 */
function playsRows(isOwn: (scenario: ScenarioPlan) => boolean): Judge {
  return ({ launch, scenarios }) => {
    if (launch.plan.flaw || !launch.plan.scenarios.some(isOwn)) return [];
    if (launch.lacksExtension) {
      return [unsupported("The runtime has no such datasets, which ECP does not require.")];
    }
    return scenarios.some(({ plan, steps }) => isOwn(plan) && steps.some(wasSent)) ? [held] : [];
  };
}

export const datasetChecks = [
  // It comes first, so that an experiment takes out the mark before it takes out the whole dataset.
  check({
    id: "dataset/bom",
    feature: "csv-dataset",
    cause: "wrong-request",
    rule: hardened(
      PRACTICE,
      "A dataset may begin with a byte order mark, as a spreadsheet saves it.",
    ),
    fix: 'Drop the mark before reading the first column\'s name; in Python, open the file with encoding="utf-8-sig".',
    trigger: hasBom,
    judge: playsRows(hasBom),
    cases: [stdio({ dataset: "csv", savedAs: ["bom"], steps: ROWS.slice(0, 2) })],
  }),
  ...(["csv", "jsonl"] as const).map((dataset) =>
    check({
      id: `dataset/${dataset}`,
      feature: `${dataset}-dataset`,
      cause: "wrong-request",
      rule: hardened(
        REFERENCE,
        `Each row of a ${dataset} dataset is a step, whose output must equal the row's.`,
      ),
      fix: "Find the source beside the manifest, read it with a real parser, skip blank lines, and take the columns by name: input and output by default.",
      trigger: (scenario) => scenario.dataset === dataset,
      judge: playsRows((scenario) => scenario.dataset === dataset && !hasBom(scenario)),
      advise: adviseOnText,
      cases: [
        stdio(...FORMS.map((savedAs) => ({ dataset, savedAs, steps: ROWS }))),
        stdio({ dataset, steps: TEXT_ROWS }),
      ],
    }),
  ),
];
