// What the formats of datasets share.
import { preview } from "../../protocol/json.js";
import { UsageError } from "../../system/errors.js";
import { chunksOf } from "../../system/read-file.js";
import type { Findings, ProblemList } from "../problem.js";

export const REMOVE_BOM = "save it as UTF-8 without a BOM";

/** As for Python's `strip`, which differs from `trim` on a BOM. */
export const isBlank = (text: string): boolean => /^\p{White_Space}*$/u.test(text);

export interface DatasetSource {
  name: string;
  /** The JSON pointer to where the manifest names it. */
  path: string;
  inputColumn: string;
  /** Undefined if the manifest names none. */
  outputColumn: string | undefined;
}

/** One pass over a dataset, and where to put what is found in it. */
export class DatasetFile {
  readonly name: string;
  readonly inputColumn: string;
  readonly outputColumn: string;
  readonly hasBom: boolean;
  expectsTools = false;

  constructor(
    private readonly source: DatasetSource,
    private readonly findings: Findings,
  ) {
    this.name = source.name;
    this.inputColumn = source.inputColumn;
    this.outputColumn = source.outputColumn ?? "output";
    const [start] = chunksOf(source.name);
    this.hasBom = start?.toString("utf8", 0, 3) === "\uFEFF";
  }

  problem(message: string, line?: number): void {
    this.add(this.findings.problems, message, line);
    if (this.findings.problems.isFull) {
      throw new UsageError(`${this.placeOf(line)}: the rest is not read, after so many problems`);
    }
  }

  gradingProblem(message: string, line?: number): void {
    this.add(this.findings.gradingProblems, message, line);
  }

  warn(message: string, line?: number): void {
    this.add(this.findings.warnings, message, line);
  }

  /** Says whether the input can be sent. */
  checkInput(input: unknown, line: number): input is string {
    if (typeof input !== "string") {
      this.problem(`${preview(this.inputColumn)} must be a string, but is ${preview(input)}`, line);
      return false;
    }
    if (input === "") {
      this.warn(`${preview(this.inputColumn)} is empty, so the agent is sent an empty input`, line);
    }
    return true;
  }

  /** `found` says which columns it has. */
  reportNoOutput(found: string): void {
    const message = `has no column ${preview(this.outputColumn)}, so nothing is graded: ${found}`;
    // A dataset of inputs alone is legal, unless the manifest asks for more.
    if (this.source.outputColumn === undefined) this.warn(`${message}; name one in output_column`);
    else this.gradingProblem(message);
  }

  private add(list: ProblemList, message: string, line: number | undefined): void {
    list.add(this.source.path, message, () => `${this.placeOf(line)}: ${message}`);
  }

  private placeOf(line: number | undefined): string {
    return line === undefined ? this.name : `${this.name}, line ${line}`;
  }
}
