// A scenario whose steps are the rows of a file, which only the reference runtime is known to have.
import { held, PRACTICE, REFERENCE, should, unsupported } from "../../src/core/check.js";
import { equals, saying, stdio } from "../../src/runtime/case/builders.js";
import type { SavedForm, ScenarioPlan, StepPlan } from "../../src/runtime/case/plan.js";
import { stepsOf, wasSent } from "../../src/runtime/record/record.js";
import { check, type Declaration } from "./define.js";

const ROWS: StepPlan[] = [
  { ...saying("Paris", equals("Paris")), text: "Capital of France?" },
  { ...saying("Lyon", equals("Nice")), text: 'With a comma, "quotes" and é' },
  { ...saying("Anything"), text: "No answer is given" },
  { ...saying("007", equals("007")), text: "  padded  " },
  { ...saying("One, two", equals("One, two")), text: "Two\nlines" },
];
const FORMS: SavedForm[][] = [
  [],
  ["other-line-ends", "no-last-newline", "default-columns"],
  ["blank-lines", "all-quoted", "extra-column"],
];

const hasBom = ({ savedAs = [] }: ScenarioPlan) => savedAs.includes("bom");

function datasetCheck(declaration: Omit<Declaration, "tier"> & { trigger: (scenario: ScenarioPlan) => boolean }) {
  return check({
    ...declaration,
    tier: "hardened",
    cause: "wrong-request",
    judge: ({ launch, scenarios }) => {
      if (launch.plan.flaw || !launch.plan.scenarios.some(declaration.trigger)) return [];
      if (launch.lacksExtension) return [unsupported("The runtime has no such datasets, which ECP does not require.")];
      return stepsOf({ scenarios }).some(wasSent) ? [held] : [];
    },
  });
}

export const datasetChecks = [
  ...(["csv", "jsonl"] as const).map((dataset) =>
    datasetCheck({
      id: `dataset/${dataset}`,
      feature: `${dataset}-dataset`,
      rule: should(
        REFERENCE,
        `Each row of a ${dataset.toUpperCase()} dataset is a step, whose output must equal the row's.`,
      ),
      fix: "Find the source beside the manifest, read it with a real parser, skip blank lines, and take the columns by name: input and output by default.",
      trigger: (scenario: ScenarioPlan) => scenario.dataset === dataset && !hasBom(scenario),
      cases: [stdio(...FORMS.map((savedAs) => ({ dataset, savedAs, steps: ROWS })))],
    }),
  ),
  datasetCheck({
    id: "dataset/bom",
    feature: "csv-dataset",
    rule: should(PRACTICE, "A dataset may begin with a byte order mark, as a spreadsheet saves it."),
    fix: 'Drop the mark before reading the first column\'s name; in Python, open the file with encoding="utf-8-sig".',
    trigger: hasBom,
    cases: [stdio({ dataset: "csv", savedAs: ["bom"], steps: ROWS.slice(0, 2) })],
  }),
];
