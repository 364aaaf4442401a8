import { visible } from "../report/text.js";
import { UsageError } from "../system/errors.js";
import { type FileKind, validateFile } from "../validate/index.js";
import { problemText } from "../validate/problem.js";
import { masked, print } from "./print.js";

const NAMES: Record<FileKind, string> = {
  manifest: "manifest",
  report: "report",
  audit: "audit record",
};

/**
 * Goes through every file. Returns 0 if all are valid, 1 if one is not, and 2 if one cannot be read
 * or parsed.
 */
export function validateCommand(files: string[]): number {
  return Math.max(0, ...files.map(validateOne));
}

function validateOne(file: string): number {
  try {
    const { kind, problems, warnings } = validateFile(file);
    const lines = [
      `${file}: ${problems.length === 0 ? "valid" : "invalid"} ${kind ? NAMES[kind] : "file"}`,
      ...problems.map((problem) => `  ${problemText(problem)}`),
      ...warnings.map((warning) => `  warning: ${warning}`),
    ];
    print(`${lines.map(masked).map(visible).join("\n")}\n`);
    return problems.length === 0 ? 0 : 1;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    process.stderr.write(`${visible(masked(error.message))}\n`);
    return 2;
  }
}
