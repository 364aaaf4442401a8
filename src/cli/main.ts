import { setFlagsFromString } from "node:v8";
import { CommanderError } from "commander";
import { UsageError } from "../system/errors.js";
// Every command loads this first, since it takes a variable out of the environment.
import "./own-command.js";
import { failWith, printError } from "./print.js";
import { createProgram } from "./program.js";

// The heap may otherwise grow to four times what is live. Set any sooner, the flag would slow the
// start.
setTimeout(() => setFlagsFromString("--heap-growing-percent=30"), 1000).unref();

process.on("uncaughtException", (error) => {
  failWith(error);
  process.exit();
});

// Setting the code, in place of calling process.exit, lets a slow pipe get all of the output.
try {
  await createProgram((code) => (process.exitCode = code)).parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    // Commander has printed the help, the version or its complaint.
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else if (error instanceof UsageError) {
    printError(error.message);
    process.exitCode = 2;
  } else {
    failWith(error);
  }
}
