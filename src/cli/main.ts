import { CommanderError } from "commander";
import { messageOf, UsageError } from "../errors.js";
import { printError } from "./print.js";
import { createProgram } from "./program.js";

// Nothing calls process.exit, so a slow pipe gets all of the output.
try {
  await createProgram((code) => (process.exitCode = code)).parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    printError(error instanceof UsageError ? error.message : `this tool went wrong: ${messageOf(error)}`);
    process.exitCode = error instanceof UsageError ? 2 : 3;
  }
}
