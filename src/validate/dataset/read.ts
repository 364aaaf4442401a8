// Reads a scenario's dataset as its author meant it, and warns where the reference runtime would
// read it otherwise.
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { JsonObject } from "../../protocol/json.js";
import { UsageError } from "../../system/errors.js";
import { Findings, type Located, UNRELEASED } from "../problem.js";
import { csvInputs } from "./csv.js";
import { DatasetFile, type DatasetSource } from "./file.js";
import { evalPortInputs, jsonLinesInputs } from "./json.js";

/** Each gives the inputs of a dataset, one at a time. */
const FORMATS = new Map<unknown, (file: DatasetFile) => Generator<string>>([
  ["csv", csvInputs],
  ["jsonl", jsonLinesInputs],
  ["evalport", evalPortInputs],
]);

interface Dataset {
  /** Each pass over them reads the file again. */
  inputs: Iterable<string>;
  count: number;
  characters: number;
  expectsTools: boolean;
}

/** Checks and counts every row, and keeps none. */
export function readDataset(
  { path, object }: Located,
  manifestFile: string,
  findings: Findings,
): Dataset {
  const dataset: Dataset = { inputs: [], count: 0, characters: 0, expectsTools: false };
  const inputsOf = FORMATS.get(object.type);
  const source = sourceOf(path, object, manifestFile);
  // The schema reports what is wrong with these.
  if (!inputsOf || !source) return dataset;
  if (object.type === "evalport") findings.warnings.add(`${path}/type`, UNRELEASED);

  try {
    if (!existsSync(source.name)) throw new UsageError(`there is no file ${source.name}`);
    const file = new DatasetFile(source, findings);
    for (const input of inputsOf(file)) {
      dataset.count++;
      dataset.characters += input.length;
    }
    dataset.expectsTools = file.expectsTools;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    findings.problems.add(source.path, error.message);
  }
  // What a later pass finds has been reported by this one.
  dataset.inputs = { [Symbol.iterator]: () => inputsOf(new DatasetFile(source, new Findings())) };
  return dataset;
}

function sourceOf(
  path: string,
  config: JsonObject,
  manifestFile: string,
): DatasetSource | undefined {
  const { source, input_column: inputColumn = "input", output_column: outputColumn } = config;
  if (typeof source !== "string" || typeof inputColumn !== "string") return undefined;
  return {
    name: isAbsolute(source) ? source : join(dirname(manifestFile), source),
    path: `${path}/source`,
    inputColumn,
    outputColumn: typeof outputColumn === "string" ? outputColumn : undefined,
  };
}
