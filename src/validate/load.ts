import { parseJson } from "../protocol/json.js";
import { shapeOf } from "../protocol/json-shape.js";
import { inMebibytes } from "../protocol/limits.js";
import { UsageError } from "../system/errors.js";
import { explained, readText } from "../system/read-file.js";
import type { Findings } from "./problem.js";
import { MOST_VALUES, parseYaml } from "./yaml.js";

/** These keep the memory that a file takes under 300 MB. */
const MOST_YAML_BYTES = 8 * 1024 * 1024;
const MOST_JSON_CONTAINERS = 1_000_000;
const BEGINS_LIKE_JSON = /^\s*[{[]/;
const USE_A_DATASET = "split it, or move its inputs to a dataset";

/** The text of a file that is to be parsed whole. */
export function readDocument(file: string): string {
  const text = readText(file);
  if (!BEGINS_LIKE_JSON.test(text) || shapeOf(text).containers <= MOST_JSON_CONTAINERS) return text;
  throw new UsageError(`${file}: has more than ${MOST_JSON_CONTAINERS} arrays and objects`);
}

interface Loaded {
  data: unknown;
  isJson: boolean;
  text: string;
}

/** Parses a file as JSON or as YAML. Throws a UsageError if it is neither. */
export function load(file: string, findings: Findings): Loaded {
  // Python reads every line end as LF.
  const text = readDocument(file).replace(/\r\n?/g, "\n");
  const meantAsJson =
    /\.json$/i.test(file) || (BEGINS_LIKE_JSON.test(text) && !/\.ya?ml$/i.test(file));
  // Any other file may be JSON too. If it is not, `parseJson` gives undefined, and YAML is tried.
  const json = meantAsJson
    ? explained(file, "is not JSON", (): unknown => JSON.parse(text))
    : parseJson(text);
  if (json !== undefined) return { data: json, isJson: true, text };
  if (Buffer.byteLength(text) > MOST_YAML_BYTES) {
    throw new UsageError(
      `${file}: is larger than ${inMebibytes(MOST_YAML_BYTES)}, the limit for YAML; ${USE_A_DATASET}`,
    );
  }
  const data = explained(file, "is not YAML", () => parseYaml(text, findings));
  return { data, isJson: false, text };
}

/** Counts an alias each time that it is used, as every later pass will visit it. */
export function refuseIfTooMany(manifest: object, file: string): void {
  const waiting = [manifest];
  let count = 0;
  for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
    const values: unknown[] = Array.isArray(next) ? next : Object.values(next);
    count += values.length;
    if (count > MOST_VALUES) {
      throw new UsageError(
        `${file}: has more than ${MOST_VALUES} values, aliases included; ${USE_A_DATASET}`,
      );
    }
    for (const value of values) {
      if (typeof value === "object" && value !== null) waiting.push(value);
    }
  }
}
