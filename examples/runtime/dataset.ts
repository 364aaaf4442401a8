import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { isObject, type JsonObject } from "./json.js";

/** One step per row. If the row has an expected output, the reply must equal it. */
export function readDataset(dataset: JsonObject, folder: string): JsonObject[] {
  const {
    type,
    source,
    input_column: inputColumn = "input",
    output_column: outputColumn = "output",
  } = dataset;
  if (type !== "csv" && type !== "jsonl") throw new Error("a dataset's type must be csv or jsonl");
  if (typeof source !== "string") throw new Error("a dataset's source must be a path");
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(
      readFileSync(resolve(folder, source)),
    );
    return (type === "csv" ? parseCsv(text) : parseJsonl(text)).map((row, index) => {
      if (!isObject(row) || !(String(inputColumn) in row)) {
        throw new Error(`row ${index + 1} has no ${JSON.stringify(inputColumn)}`);
      }
      const value = row[String(outputColumn)] ?? "";
      const graders = value === "" ? [] : [{ type: "text_match", condition: "equals", value }];
      return { input: row[String(inputColumn)], graders };
    });
  } catch (error) {
    throw new Error(`${source}: ${(error as Error).message}`, { cause: error });
  }
}

function parseJsonl(text: string): unknown[] {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return lines.map((line): unknown => JSON.parse(line));
}

/** RFC 4180, with a header row. */
function parseCsv(text: string): JsonObject[] {
  const cell = /(?:"((?:[^"]|"")*)"|(?!")([^,\r\n]*))(,|[\r\n]+|$)/y;
  const rows: string[][] = [];
  let row: string[] = [];
  while (cell.lastIndex < text.length || row.length > 0) {
    const match = cell.exec(text);
    if (!match) throw new Error(`record ${rows.length + 1} has a misplaced quote`);
    const [, quoted, bare = "", separator] = match;
    row.push(quoted?.replaceAll('""', '"').replaceAll("\r\n", "\n") ?? bare);
    if (separator === ",") continue;
    rows.push(row);
    row = [];
  }
  const [header = [], ...records] = rows;
  return records.map((cells) =>
    Object.fromEntries(header.map((column, index) => [column, cells[index]])),
  );
}
