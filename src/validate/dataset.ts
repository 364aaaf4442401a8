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
const MOST_BYTES = 16 * 1024 * 1024;
const MOST_LINES = 250_000;
const BOM = Buffer.from("\uFEFF");

export interface Dataset {
  inputs: string[];
  expectsTools: boolean;
}

export class DatasetReader {
  private bytes = 0;
  private lines = 0;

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
        addInput: (input) => dataset.inputs.push(input),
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
    this.refuseIfTooLarge(file);
    const bytes = readBytes(file, MOST_BYTES);
    // Python reads every line end as LF, within a quoted field too.
    const text = decode(bytes, file).replace(/\r\n?/g, "\n");
    this.bytes += bytes.length;
    for (let at = 0; (at = text.indexOf("\n", at) + 1) > 0;) this.lines++;
    this.refuseIfTooLarge(file);
    return { text, hasBom: bytes.subarray(0, BOM.length).equals(BOM) };
  }

  private refuseIfTooLarge(file: string): void {
    if (this.bytes <= MOST_BYTES && this.lines <= MOST_LINES) return;
    const limit = `${inMebibytes(MOST_BYTES)} and ${MOST_LINES} lines`;
    throw new UsageError(`${file}: is too large: a manifest's datasets may have ${limit} in all`);
  }
}
