// Reads a scenario's dataset as its author meant it, and warns where the reference runtime would read it otherwise.
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { JsonObject } from "../protocol/json.js";
import { UsageError } from "../system/errors.js";
import { chunksOf } from "../system/read-file.js";
import { type DatasetFile, FORMATS } from "./dataset-formats.js";
import { UNRELEASED } from "./grader.js";
import { Findings } from "./problem.js";

/** Checks and counts every row, and keeps none. */
export function readDataset(
  path: string,
  config: JsonObject,
  manifestFile: string,
  findings: Findings,
) {
  const { type, source, input_column = "input", output_column } = config;
  const dataset = { inputs: [] as Iterable<string>, count: 0, characters: 0, expectsTools: false };
  const readFormat = FORMATS.get(type);
  // The schema reports these.
  if (readFormat === undefined || typeof source !== "string" || typeof input_column !== "string")
    return dataset;
  if (type === "evalport") findings.warnings.add(`${path}/type`, UNRELEASED);

  const name = isAbsolute(source) ? source : join(dirname(manifestFile), source);
  const place = (line?: number) => (line === undefined ? name : `${name}, line ${line}`);
  const open = ({ problems, gradingProblems, warnings }: Findings): DatasetFile => ({
    name,
    hasBom: startsWithBom(name),
    inputColumn: input_column,
    outputColumn: typeof output_column === "string" ? output_column : undefined,
    problem(message, line) {
      problems.add(`${path}/source`, message, () => `${place(line)}: ${message}`);
      if (problems.isFull)
        throw new UsageError(`${place(line)}: the rest is not read, after so many problems`);
    },
    gradingProblem: (message, line) =>
      gradingProblems.add(`${path}/source`, message, () => `${place(line)}: ${message}`),
    warn: (message, line) =>
      warnings.add(`${path}/source`, message, () => `${place(line)}: ${message}`),
    expectTools: () => (dataset.expectsTools = true),
  });
  try {
    if (!existsSync(name)) throw new UsageError(`there is no file ${name}`);
    for (const input of readFormat(open(findings))) {
      dataset.count++;
      dataset.characters += input.length;
    }
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    findings.problems.add(`${path}/source`, error.message);
  }
  return { ...dataset, inputs: { [Symbol.iterator]: () => readFormat(open(new Findings())) } };
}

function startsWithBom(file: string): boolean {
  const [start] = chunksOf(file);
  return start?.toString("utf8", 0, 3) === "\uFEFF";
}
