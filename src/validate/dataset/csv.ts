import { preview } from "../../protocol/json.js";
import { type DatasetFile, isBlank, REMOVE_BOM } from "./file.js";
import { csvRowsOf, linesOf } from "./rows.js";

/** The default of Python's csv.field_size_limit. */
const LONGEST_FIELD = 131_072;

const WARNINGS = {
  longField: `has a field of more than ${LONGEST_FIELD} characters, which the reference runtime refuses`,
  blankHeader: "is blank, and the reference runtime takes the first line for the header; delete it",
  blankRow: "is blank, but the reference runtime takes it for a row; delete it",
  extraFields:
    "has more fields than the header, and the rest are lost; put quotes around text with a comma",
};

export function* csvInputs(file: DatasetFile): Generator<string> {
  let header: string[] | undefined;
  let hasRows = false;
  for (const { line, fields } of csvRowsOf(linesOf(file.name))) {
    if (fields === undefined) {
      file.problem("has a quote that is never closed", line);
      return;
    }
    if (fields.some(isTooLong)) file.warn(WARNINGS.longField, line);
    if (fields.every(isBlank)) {
      if (!header) file.warn(WARNINGS.blankHeader, line);
      else if (fields.length > 0) file.warn(WARNINGS.blankRow, line);
    } else if (!header) {
      header = fields;
      if (!checkHeader(file, header, line)) return;
    } else {
      hasRows = true;
      if (!fields.slice(header.length).every(isBlank)) file.warn(WARNINGS.extraFields, line);
      const input = fields[header.lastIndexOf(file.inputColumn)];
      if (file.checkInput(input, line)) yield input;
    }
  }
  if (!hasRows) file.problem(header ? "has no rows below its header" : "is empty");
}

/** Python counts code points. Counting them is slow, so the length comes first. */
function isTooLong(field: string): boolean {
  return field.length > LONGEST_FIELD && Array.from(field).length > LONGEST_FIELD;
}

/** Says whether the rows can be read. */
function checkHeader(file: DatasetFile, header: string[], line: number): boolean {
  const { inputColumn, outputColumn } = file;
  const columns = `its columns are ${preview(header)}`;
  if (!header.includes(inputColumn)) {
    const hasOtherSeparator = /[;\t|]/.test(header.join(""));
    const fix = hasOtherSeparator
      ? "separate them with commas"
      : "name one in input_column, or delete the lines above the header";
    file.problem(`has no column ${preview(inputColumn)}: ${columns}; ${fix}`, line);
    return false;
  }
  if (!header.includes(outputColumn)) file.reportNoOutput(columns);

  const warnOfBom = (effect: string) =>
    file.warn(`starts with a BOM, so the reference runtime ${effect}; ${REMOVE_BOM}`);
  for (const column of new Set([inputColumn, outputColumn])) {
    const name = preview(column);
    if (header.indexOf(column) !== header.lastIndexOf(column)) {
      file.warn(`has the column ${name} twice, and the reference runtime reads the last`, line);
    } else if (file.hasBom && header[0] === column) {
      warnOfBom(`reads ${name} as empty`);
    }
  }
  if (file.hasBom && /[,\n]/.test(header[0] ?? "")) {
    warnOfBom("splits the name of the first column");
  }
  return true;
}
