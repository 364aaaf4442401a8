import { CsvError, parse } from "csv-parse/sync";
import { isArray, isObject, type JsonObject, parseJson, preview } from "../protocol/json.js";
import { messageOf } from "../system/errors.js";

/** A dataset that is not empty, with LF for its line ends, and where to put what is found in it. */
export interface DatasetFile {
  text: string;
  hasBom: boolean;
  inputColumn: string;
  /** Undefined if the manifest names none; the reference runtime then looks for "output". */
  outputColumn: string | undefined;
  problem(message: string, line?: number): void;
  warn(message: string, line?: number): void;
  addInput(input: string): void;
  expectTools(): void;
}

export const FORMATS = new Map<unknown, (file: DatasetFile) => void>([
  ["csv", readCsv],
  ["jsonl", readJsonLines],
  ["evalport", readEvalPort],
]);

/** The default of Python's csv.field_size_limit. */
const LONGEST_FIELD = 131_072;
const REMOVE_BOM = "save it as UTF-8 without a BOM";

function readCsv(file: DatasetFile): void {
  let header: string[] | undefined;
  let [line, rows] = [1, 0];
  const onRecord = (fields: string[], { lines }: { lines: number }) => {
    if (fields.every((field) => field.trim() === "")) {
      warnOfBlankRow(file, fields, header, line);
    } else if (header === undefined) {
      header = fields;
      checkHeader(file, header, line);
    } else {
      rows++;
      if (header.includes(file.inputColumn)) readCsvRow(file, fields, header, line);
    }
    line = lines + 1;
    return undefined;
  };
  try {
    // Python takes a quote inside a field for text, and lets rows differ in length.
    parse(file.text, { relax_quotes: true, relax_column_count: true, on_record: onRecord });
    if (rows === 0) file.problem("has no rows below its header");
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    file.problem(error.code === "CSV_QUOTE_NOT_CLOSED" ? "has a quote that is never closed" : error.message, line);
  }
}

function warnOfBlankRow(file: DatasetFile, fields: string[], header: string[] | undefined, line: number): void {
  if (header === undefined) {
    file.warn("is blank, and the reference runtime takes the first line for the header; delete it", line);
  } else if (fields.join(",") !== "") {
    file.warn("is blank, but the reference runtime takes it for a row; delete it", line);
  }
}

function checkHeader(file: DatasetFile, header: string[], line: number): void {
  const columns = `its columns are ${preview(header)}`;
  if (!header.includes(file.inputColumn)) {
    const fix = /[;\t|]/.test(header.join("")) ? "separate them with commas" : "name one in input_column";
    file.problem(`has no column ${preview(file.inputColumn)}: ${columns}; ${fix}`, line);
    return;
  }
  const output = file.outputColumn ?? "output";
  if (!header.includes(output)) reportNoOutput(file, columns);
  for (const column of new Set([file.inputColumn, output])) {
    if (header.indexOf(column) !== header.lastIndexOf(column)) {
      file.warn(`has the column ${preview(column)} twice, and the reference runtime reads the last`, line);
    } else if (file.hasBom && header[0] === column) {
      file.warn(`starts with a BOM, so the reference runtime reads ${preview(column)} as empty; ${REMOVE_BOM}`);
    }
  }
}

function reportNoOutput(file: DatasetFile, found: string): void {
  // A dataset of inputs alone is legal, unless the manifest asks for more.
  if (file.outputColumn !== undefined) file.problem(`has no column ${preview(file.outputColumn)}: ${found}`);
  else file.warn(`has no column "output", so nothing is graded: ${found}; name one in output_column`);
}

function readCsvRow(file: DatasetFile, fields: string[], header: string[], line: number): void {
  if (fields.slice(header.length).some((field) => field.trim() !== "")) {
    file.warn("has more fields than the header, and the rest are lost; put quotes around text with a comma", line);
  }
  if (fields.some((field) => field.length > LONGEST_FIELD && Array.from(field).length > LONGEST_FIELD)) {
    file.warn(`has a field of more than ${LONGEST_FIELD} characters, which the reference runtime refuses`, line);
  }
  readInput(file, fields[header.lastIndexOf(file.inputColumn)], line);
}

function readInput(file: DatasetFile, input: unknown, line: number): void {
  if (typeof input !== "string") {
    file.problem(`${preview(file.inputColumn)} must be a string, but is ${preview(input)}`, line);
    return;
  }
  if (input === "") file.warn(`${preview(file.inputColumn)} is empty, so the agent is sent an empty input`, line);
  file.addInput(input);
}

function readJsonLines(file: DatasetFile): void {
  if (file.hasBom) file.warn(`starts with a BOM, which the reference runtime refuses; ${REMOVE_BOM}`);
  if (/^\s*\[/.test(file.text) && isArray(parseJson(file.text))) {
    file.problem("is one JSON array, but JSONL has one object on each line");
    return;
  }
  const output = file.outputColumn ?? "output";
  let first: JsonObject | undefined;
  let hasOutput = false;
  for (const [line, text] of linesOf(file.text)) {
    const row = parseObject(file, text, line);
    if (row === undefined) continue;
    first ??= row;
    hasOutput ||= output in row;
    readInput(file, row[file.inputColumn], line);
    const expected = row[output] ?? "";
    if (typeof expected !== "string") {
      file.problem(`${preview(output)} must be a string, but is ${preview(expected)}; put it in quotes`, line);
    }
  }
  if (first && !hasOutput) reportNoOutput(file, `its first row has ${preview(Object.keys(first))}`);
}

/** The lines that are not blank, each after its number. */
function* linesOf(text: string): Generator<[number, string]> {
  let number = 0;
  for (const [line] of text.matchAll(/[^\n]*\n?/g)) {
    number++;
    if (line.trim() !== "") yield [number, line.trimEnd()];
  }
}

function parseObject(file: DatasetFile, text: string, line?: number): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    if (isObject(value)) return value;
    file.problem(`must be a JSON object, but is ${preview(value, 60)}`, line);
  } catch (error) {
    file.problem(`is not JSON: ${messageOf(error)}`, line);
  }
  return undefined;
}

/** Only the inputs and the expected tools are read: EvalPort's graders are not ECP's to check. */
function readEvalPort(file: DatasetFile): void {
  if (file.hasBom) file.warn(`starts with a BOM, which the reference runtime refuses; ${REMOVE_BOM}`);
  const suite = parseObject(file, file.text);
  if (suite === undefined) return;
  const cases = isArray(suite.test_cases) ? suite.test_cases : [];
  if (cases.length === 0) file.problem("has no test_cases");
  cases.forEach((testCase, index) => {
    const { input, expected_tools: tools } = isObject(testCase) ? testCase : ({} as JsonObject);
    const turns = isArray(input) ? input : [input];
    if (turns.length > 0 && turns.every((turn) => typeof turn === "string")) {
      for (const turn of turns) file.addInput(turn);
    } else {
      file.problem(`/test_cases/${index}/input must be a string or a list of strings, but is ${preview(input)}`);
    }
    if (isArray(tools) && tools.length > 0) file.expectTools();
  });
}
