import { parseJson } from "../protocol/json.js";
import { shapeOf } from "../protocol/json-shape.js";
import { inMebibytes } from "../protocol/limits.js";
import { messageOf, UsageError } from "../system/errors.js";
import { readText } from "../system/read-file.js";
import type { Findings } from "./problem.js";
import { MOST_VALUES, parseYaml } from "./yaml.js";

/** These keep the memory that a file takes under 300 MB. */
const YAML_BYTES = 8 * 1024 * 1024;
const JSON_CONTAINERS = 1_000_000;
const USE_A_DATASET = "split it, or move its inputs to a dataset";

export function load(file: string, { warnings }: Findings): { data: unknown; isJson: boolean } {
  const text = readText(file);
  const looksLikeJson = /^\s*[{[]/.test(text);
  const meantAsJson = /\.json$/i.test(file) || (looksLikeJson && !/\.ya?ml$/i.test(file));
  if (looksLikeJson && shapeOf(text).containers > JSON_CONTAINERS) {
    throw new UsageError(`${file}: has more than ${JSON_CONTAINERS} arrays and objects`);
  }
  if (meantAsJson) return { data: parsed(file, "JSON", () => JSON.parse(text)), isJson: true };
  const json = parseJson(text);
  if (json !== undefined) return { data: json, isJson: true };
  if (Buffer.byteLength(text) > YAML_BYTES) {
    throw new UsageError(`${file}: is larger than ${inMebibytes(YAML_BYTES)}, the limit for YAML; ${USE_A_DATASET}`);
  }
  return { data: parsed(file, "YAML", () => parseYaml(text, warnings)), isJson: false };
}

function parsed(file: string, format: string, parse: () => unknown): unknown {
  try {
    return parse();
  } catch (error) {
    throw new UsageError(`${file}: is not ${format}: ${messageOf(error)}`);
  }
}

/** Counts an alias each time that it is used, as every later pass will visit it. */
export function refuseIfTooMany(manifest: object, file: string): void {
  const waiting = [manifest];
  let count = 0;
  for (let next; (next = waiting.pop());) {
    const values: unknown[] = Array.isArray(next) ? next : Object.values(next);
    count += values.length;
    if (count > MOST_VALUES) {
      throw new UsageError(`${file}: has more than ${MOST_VALUES} values, aliases included; ${USE_A_DATASET}`);
    }
    for (const value of values) if (typeof value === "object" && value !== null) waiting.push(value);
  }
}
