import {
  isArray,
  isObject,
  type JsonObject,
  membersOf,
  parseJson,
  preview,
} from "../protocol/json.js";
import { messageOf } from "../system/errors.js";
import { readDocument } from "./load.js";
import { csvRowsOf, linesOf } from "./rows.js";

/** A dataset, and where to put what is found in it. */
export interface DatasetFile {
  name: string;
  hasBom: boolean;
  inputColumn: string;
  /** Undefined if the manifest names none; the reference runtime then looks for "output". */
  outputColumn: string | undefined;
  problem(message: string, line?: number): void;
  gradingProblem(message: string, line?: number): void;
  warn(message: string, line?: number): void;
  expectTools(): void;
}

/** Each gives the inputs of a dataset, one at a time. */
export const FORMATS = new Map<unknown, (file: DatasetFile) => Generator<string>>([
  ["csv", readCsv],
  ["jsonl", readJsonLines],
  ["evalport", readEvalPort],
]);

/** The default of Python's csv.field_size_limit. */
const LONGEST_FIELD = 131_072;
const REMOVE_BOM = "save it as UTF-8 without a BOM";
/** To Python's `strip`, which differs from `trim` on a BOM. */
const BLANK = /^\p{White_Space}*$/u;

function* readCsv(file: DatasetFile): Generator<string> {
  let header: string[] | undefined;
  let hasRows = false;
  for (const [line, fields] of csvRowsOf(linesOf(file.name))) {
    if (fields === undefined) {
      file.problem("has a quote that is never closed", line);
      return;
    }
    if (
      fields.some(
        (field) => field.length > LONGEST_FIELD && Array.from(field).length > LONGEST_FIELD,
      )
    ) {
      file.warn(
        `has a field of more than ${LONGEST_FIELD} characters, which the reference runtime refuses`,
        line,
      );
    }
    if (fields.every((field) => BLANK.test(field))) {
      if (!header)
        file.warn(
          "is blank, and the reference runtime takes the first line for the header; delete it",
          line,
        );
      else if (fields.length > 0)
        file.warn("is blank, but the reference runtime takes it for a row; delete it", line);
    } else if (header === undefined) {
      header = fields;
      if (!checkHeader(file, header, line)) return;
    } else {
      hasRows = true;
      if (fields.length > header.length && !BLANK.test(fields.slice(header.length).join(""))) {
        file.warn(
          "has more fields than the header, and the rest are lost; put quotes around text with a comma",
          line,
        );
      }
      const input = fields[header.lastIndexOf(file.inputColumn)];
      if (checkInput(file, input, line)) yield input;
    }
  }
  if (!hasRows) file.problem(header ? "has no rows below its header" : "is empty");
}

/** Says whether the rows can be read. */
function checkHeader(file: DatasetFile, header: string[], line: number): boolean {
  const columns = `its columns are ${preview(header)}`;
  if (!header.includes(file.inputColumn)) {
    const fix = /[;\t|]/.test(header.join(""))
      ? "separate them with commas"
      : "name one in input_column";
    file.problem(`has no column ${preview(file.inputColumn)}: ${columns}; ${fix}`, line);
    return false;
  }
  const output = file.outputColumn ?? "output";
  if (!header.includes(output)) reportNoOutput(file, columns);
  for (const column of new Set([file.inputColumn, output])) {
    if (header.indexOf(column) !== header.lastIndexOf(column)) {
      file.warn(
        `has the column ${preview(column)} twice, and the reference runtime reads the last`,
        line,
      );
    } else if (file.hasBom && header[0] === column) {
      file.warn(
        `starts with a BOM, so the reference runtime reads ${preview(column)} as empty; ${REMOVE_BOM}`,
      );
    }
  }
  if (file.hasBom && /[,\n]/.test(header[0] ?? "")) {
    file.warn(
      `starts with a BOM, so the reference runtime splits the name of the first column; ${REMOVE_BOM}`,
    );
  }
  return true;
}

function reportNoOutput(file: DatasetFile, found: string): void {
  // A dataset of inputs alone is legal, unless the manifest asks for more.
  if (file.outputColumn !== undefined)
    file.gradingProblem(
      `has no column ${preview(file.outputColumn)}, so nothing is graded: ${found}`,
    );
  else
    file.warn(`has no column "output", so nothing is graded: ${found}; name one in output_column`);
}

function checkInput(file: DatasetFile, input: unknown, line: number): input is string {
  if (input === "")
    file.warn(`${preview(file.inputColumn)} is empty, so the agent is sent an empty input`, line);
  if (typeof input === "string") return true;
  file.problem(`${preview(file.inputColumn)} must be a string, but is ${preview(input)}`, line);
  return false;
}

function* readJsonLines(file: DatasetFile): Generator<string> {
  const output = file.outputColumn ?? "output";
  let first: JsonObject | undefined;
  let [hasRows, hasOutput] = [false, false];
  if (file.hasBom)
    file.warn(`starts with a BOM, which the reference runtime refuses; ${REMOVE_BOM}`);
  for (const [line, text] of linesOf(file.name)) {
    if (BLANK.test(text)) continue;
    if (!hasRows && /^\s*\[/.test(text)) {
      file.problem("is a JSON array, but JSONL has one object on each line");
      return;
    }
    hasRows = true;
    const row = parseObject(file, text, line);
    if (row === undefined) continue;
    first ??= row;
    hasOutput ||= output in row;
    const [input, expected] = [row[file.inputColumn], row[output] ?? ""];
    if (checkInput(file, input, line)) yield input;
    if (typeof expected !== "string") {
      const message = `${preview(output)} must be a string, but is ${preview(expected)}; put it in quotes`;
      // The reference runtime leaves such a row ungraded, and refuses any other value that is no text.
      if (isFalseInPython(expected)) file.gradingProblem(message, line);
      else file.problem(message, line);
    }
  }
  if (!hasRows) file.problem("is empty");
  if (first && !hasOutput) reportNoOutput(file, `its first row has ${preview(Object.keys(first))}`);
}

function isFalseInPython(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length === 0 : !value;
}

/** Python writes and reads NaN and Infinity. In a list they are JSON, and still no text. */
const inLists = (text: string) =>
  text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity)/g, (all, word) =>
    word ? `["${all}"]` : all,
  );

function parseObject(file: DatasetFile, text: string, line?: number): JsonObject | undefined {
  let value = parseJson(text);
  try {
    value ??= JSON.parse(inLists(text));
  } catch (error) {
    file.problem(`is not JSON: ${messageOf(error)}`, line);
    return undefined;
  }
  if (isObject(value)) return value;
  file.problem(`must be a JSON object, but is ${preview(value, 60)}`, line);
  return undefined;
}

/** One JSON document, so it is read whole. Only its inputs and expected tools count: its graders are not ECP's. */
function* readEvalPort(file: DatasetFile): Generator<string> {
  if (file.hasBom)
    file.warn(`starts with a BOM, which the reference runtime refuses; ${REMOVE_BOM}`);
  const suite = parseObject(file, readDocument(file.name));
  if (suite === undefined) return;
  const cases = isArray(suite.test_cases) ? suite.test_cases : [];
  if (cases.length === 0) file.problem("has no test_cases");
  for (const [index, testCase] of cases.entries()) {
    const { input, expected_tools: tools } = membersOf(testCase);
    const turns = isArray(input) ? input : [input];
    if (turns.length > 0 && turns.every((turn) => typeof turn === "string")) yield* turns;
    else
      file.problem(
        `/test_cases/${index}/input must be a string or a list of strings, but is ${preview(input)}`,
      );
    if (isArray(tools) && tools.length > 0) file.expectTools();
  }
}
