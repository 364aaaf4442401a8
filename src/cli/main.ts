import { setFlagsFromString } from "node:v8";
import { CommanderError } from "commander";
import { messageOf, UsageError } from "../system/errors.js";
import { printError } from "./print.js";
import { createProgram } from "./program.js";

// The heap may otherwise grow to four times what is live. Set any sooner, the flag would slow the start.
setTimeout(() => setFlagsFromString("--heap-growing-percent=30"), 1000).unref();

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
