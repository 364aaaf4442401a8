import { isArray, isObject, type JsonObject } from "../protocol/json.js";
import { eachSchemaProblem, type SchemaProblem } from "../protocol/schemas.js";
import { readDataset } from "./dataset/read.js";
import { capabilityFor, checkGrader } from "./grader.js";
import {
  type Findings,
  fromSchema,
  itemsOf,
  type Located,
  type Problem,
  problemText,
} from "./problem.js";
import { checkKeysAreText } from "./yaml-keys.js";

export interface Manifest {
  file: string;
  target: string;
  /** The capabilities that its graders need of an agent, sorted. */
  needs: string[];
  requireCapabilities: boolean;
  scenarios: ManifestScenario[];
  /**
   * Those of `validate`, and its problems that spoil only the grading, each with the file's name.
   */
  warnings: string[];
}

export interface ManifestScenario {
  name: string;
  /**
   * The inputs are the rows of a dataset. The reference runtime sends them all to one agent, in
   * order.
   */
  isDataset: boolean;
  /** A dataset is not kept in memory: each pass over its inputs reads its file again. */
  inputs: Iterable<string>;
  count: number;
  /** The length of all the inputs of a dataset together. */
  characters?: number;
}

const TEXT_CONDITIONS: unknown[] = ["contains", "equals", "does_not_contain", "regex"];

export function inspectManifest(manifest: JsonObject, file: string, findings: Findings): Manifest {
  findings.addOncePerPath(shapeProblems(manifest, findings));
  if (isArray(manifest.scenarios) && manifest.scenarios.length === 0) {
    findings.warnings.add("/scenarios", "is empty, so nothing is run");
  }
  const scenarios = itemsOf({ path: "", object: manifest }, "scenarios").map((scenario) =>
    inspectScenario(scenario, file, findings),
  );
  const warnings = [...findings.gradingProblems.toArray(), ...findings.warnings.toArray()];
  return {
    file,
    target: textOf(manifest.target),
    needs: [...new Set(scenarios.flatMap(({ needs }) => needs))].sort(),
    requireCapabilities: manifest.require_capabilities === true,
    scenarios: scenarios.map(({ scenario }) => scenario),
    warnings: warnings.map((warning) => `${file}: ${problemText(warning)}`),
  };
}

function inspectScenario(
  scenario: Located,
  file: string,
  findings: Findings,
): { scenario: ManifestScenario; needs: string[] } {
  const name = textOf(scenario.object.name);
  const steps = itemsOf(scenario, "steps");
  const { dataset } = scenario.object;
  const path = `${scenario.path}/dataset`;
  if (isObject(dataset) && steps.length === 0) {
    const { expectsTools, ...rows } = readDataset({ path, object: dataset }, file, findings);
    return {
      scenario: { name, isDataset: true, ...rows },
      needs: expectsTools ? ["tool_calls"] : [],
    };
  }
  if (isObject(dataset)) {
    findings.warnings.add(
      path,
      "is never read, since the scenario has steps; give it its own scenario",
    );
  }

  for (const step of steps) {
    checkKeysAreText(`${step.path}/constraints`, step.object.constraints, findings);
  }
  const graders = steps.flatMap((step) => itemsOf(step, "graders"));
  for (const grader of graders) checkGrader(grader, findings);
  const inputs = steps.map(({ object }) => textOf(object.input));
  return {
    scenario: { name, isDataset: false, inputs, count: inputs.length },
    needs: graders.flatMap(({ object }) => capabilityFor(object) ?? []),
  };
}

/** The schema reports a value that is not text. */
const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

function* shapeProblems(
  manifest: JsonObject,
  { gradingProblems, warnings }: Findings,
): Generator<Problem> {
  for (const problem of eachSchemaProblem("manifest", manifest)) {
    const { path, known } = problem;
    // Upstream's loader lets these two objects have other keys, though its schema does not.
    const isScenarioOrDataset =
      known?.includes("dataset") === true || known?.includes("source") === true;
    if (known && isScenarioOrDataset) {
      warnings.add(
        path,
        `is ignored by the reference runtime, and upstream's schema allows only ${known.join(", ")}`,
      );
    } else if (isTextConditionForTool(problem)) {
      gradingProblems.add(path, explain(problem));
    } else {
      yield { path, message: explain(problem) };
    }
  }
}

function isTextConditionForTool({ path, expected, value }: SchemaProblem): boolean {
  const isForTool = path.endsWith("/condition") && expected.startsWith('must be one of ["called"');
  return isForTool && TEXT_CONDITIONS.includes(value);
}

function explain(problem: SchemaProblem): string {
  const { keyword, value, expected, actual, known } = problem;
  if (known) return `is not a known key; use ${known.join(", ")}`;
  if (keyword === "pattern") return "must not be blank";
  if (keyword === "minItems") return "is empty; a scenario needs a step or a dataset";
  if (isTextConditionForTool(problem)) {
    return `must be called or not_called in a tool_usage grader, but is ${actual}; ecp-runtime 0.10.0 ignores a condition for text here, and passes if the tool is called`;
  }
  const isScalar = typeof value === "number" || typeof value === "boolean" || value instanceof Date;
  if (expected.startsWith("must be string") && isScalar) {
    return `must be a string, but YAML reads it as ${actual}; put it in quotes`;
  }
  return fromSchema(problem).message;
}
