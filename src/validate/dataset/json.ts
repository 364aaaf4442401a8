// The datasets that are JSON: JSONL and EvalPort.
import {
  isArray,
  isObject,
  type JsonObject,
  membersOf,
  parseJson,
  preview,
} from "../../protocol/json.js";
import { replacePythonNumbers } from "../../protocol/python-numbers.js";
import { messageOf } from "../../system/errors.js";
import { readDocument } from "../load.js";
import { type DatasetFile, isBlank, REMOVE_BOM } from "./file.js";
import { linesOf } from "./rows.js";

const BOM_IS_REFUSED = `starts with a BOM, which the reference runtime refuses; ${REMOVE_BOM}`;

export function* jsonLinesInputs(file: DatasetFile): Generator<string> {
  let firstRow: JsonObject | undefined;
  let hasRows = false;
  let hasOutput = false;
  if (file.hasBom) file.warn(BOM_IS_REFUSED);
  for (const { number: line, text } of linesOf(file.name)) {
    if (isBlank(text)) continue;
    if (!hasRows && /^\s*\[/.test(text)) {
      file.problem("is a JSON array, but JSONL has one object on each line");
      return;
    }
    hasRows = true;
    const row = parseObject(file, text, line);
    if (row === undefined) continue;
    firstRow ??= row;
    hasOutput ||= file.outputColumn in row;
    const input = row[file.inputColumn];
    if (file.checkInput(input, line)) yield input;
    checkOutput(file, row[file.outputColumn] ?? "", line);
  }
  if (!hasRows) file.problem("is empty");
  if (firstRow && !hasOutput) {
    file.reportNoOutput(`its first row has ${preview(Object.keys(firstRow))}`);
  }
}

function checkOutput(file: DatasetFile, output: unknown, line: number): void {
  if (typeof output === "string") return;
  const message = `${preview(file.outputColumn)} must be a string, but is ${preview(output)}; put it in quotes`;
  // The reference runtime leaves such a row ungraded, and refuses any other value that is no text.
  if (isFalseInPython(output)) file.gradingProblem(message, line);
  else file.problem(message, line);
}

function isFalseInPython(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length === 0 : !value;
}

/**
 * One JSON document, so it is read whole. Only its inputs and expected tools count: its graders are
 * not ECP's.
 */
export function* evalPortInputs(file: DatasetFile): Generator<string> {
  if (file.hasBom) file.warn(BOM_IS_REFUSED);
  const suite = parseObject(file, readDocument(file.name));
  if (suite === undefined) return;
  const cases = isArray(suite.test_cases) ? suite.test_cases : [];
  if (cases.length === 0) file.problem("has no test_cases");
  for (const [index, testCase] of cases.entries()) {
    const { input, expected_tools: tools } = membersOf(testCase);
    const turns = isArray(input) ? input : [input];
    if (turns.length > 0 && turns.every((turn) => typeof turn === "string")) {
      yield* turns;
    } else {
      const path = `/test_cases/${index}/input`;
      file.problem(`${path} must be a string or a list of strings, but is ${preview(input)}`);
    }
    if (isArray(tools) && tools.length > 0) file.expectsTools = true;
  }
}

function parseObject(file: DatasetFile, text: string, line?: number): JsonObject | undefined {
  let value = parseJson(text);
  try {
    value ??= JSON.parse(withoutPythonNumbers(text));
  } catch (error) {
    file.problem(`is not JSON: ${messageOf(error)}`, line);
    return undefined;
  }
  if (isObject(value)) return value;
  file.problem(`must be a JSON object, but is ${preview(value, 60)}`, line);
  return undefined;
}

/** Each becomes a list such as `["NaN"]`, which is JSON, and still no string. */
function withoutPythonNumbers(text: string): string {
  return replacePythonNumbers(text, (word) => `["${word}"]`);
}
