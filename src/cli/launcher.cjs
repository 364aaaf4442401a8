#!/usr/bin/env node
// Loading ES modules and the option parser takes longer than starting Node, so the build saves the help as a file.
if (process.argv.length === 3 && process.argv[2] === "--help") {
  process.stdout.on("error", () => undefined).write(require("node:fs").readFileSync(`${__dirname}/help.txt`));
} else {
  // The heap may otherwise grow to four times what is live. Set any sooner, a flag would slow Node's own start.
  setTimeout(() => require("node:v8").setFlagsFromString("--heap-growing-percent=30"), 1000).unref();
  import("./main.js");
}
