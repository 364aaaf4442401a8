// Reads a scenario's dataset as its author meant it, and warns where the reference runtime would read it otherwise.
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { JsonObject } from "../protocol/json.js";
import { inMebibytes } from "../protocol/limits.js";
import { UsageError } from "../system/errors.js";
import { decode, readBytes } from "../system/read-file.js";
import { type DatasetFile, FORMATS } from "./dataset-formats.js";
import { UNRELEASED } from "./grader.js";
import type { Findings } from "./problem.js";

/** For all the datasets of one manifest together. */
const MOST_BYTES = 32 * 1024 * 1024;
const MOST_ROWS = 500_000;
const BOM = Buffer.from("\uFEFF");

export interface Dataset {
  inputs: string[];
  expectsTools: boolean;
}

export class DatasetReader {
  private bytes = 0;
  private rows = 0;

  constructor(
    private readonly manifestFile: string,
    private readonly findings: Findings,
  ) {}

  read(path: string, { type, source, input_column = "input", output_column }: JsonObject): Dataset {
    const { problems, warnings } = this.findings;
    const dataset: Dataset = { inputs: [], expectsTools: false };
    const readFormat = FORMATS.get(type);
    // The schema reports these.
    if (readFormat === undefined || typeof source !== "string" || typeof input_column !== "string") return dataset;
    if (type === "evalport") warnings.add(`${path}/type`, UNRELEASED);

    const file = isAbsolute(source) ? source : join(dirname(this.manifestFile), source);
    const place = (line?: number) => (line === undefined ? file : `${file}, line ${line}`);
    try {
      const { text, hasBom } = this.open(file);
      const opened: DatasetFile = {
        text,
        hasBom,
        inputColumn: input_column,
        outputColumn: typeof output_column === "string" ? output_column : undefined,
        problem: (message, line) => problems.add(`${path}/source`, message, place(line)),
        warn: (message, line) => warnings.add(`${path}/source`, message, place(line)),
        addInput: (input) => {
          if (++this.rows > MOST_ROWS) throw new UsageError(`${file}: the datasets have more than ${MOST_ROWS} rows`);
          dataset.inputs.push(input);
        },
        expectTools: () => (dataset.expectsTools = true),
      };
      if (text.trim() === "") opened.problem("is empty");
      else readFormat(opened);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      problems.add(`${path}/source`, error.message);
    }
    return dataset;
  }

  private open(file: string): { text: string; hasBom: boolean } {
    if (!existsSync(file)) throw new UsageError(`there is no file ${file}`);
    const tooLarge = new UsageError(`${file}: the datasets together are larger than ${inMebibytes(MOST_BYTES)}`);
    if (this.bytes > MOST_BYTES) throw tooLarge;
    const bytes = readBytes(file, MOST_BYTES);
    this.bytes += bytes.length;
    if (this.bytes > MOST_BYTES) throw tooLarge;
    // Python reads every line end as LF, within a quoted field too.
    return { text: decode(bytes, file).replace(/\r\n?/g, "\n"), hasBom: bytes.subarray(0, BOM.length).equals(BOM) };
  }
}
