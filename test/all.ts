// Runs each test file in a process of its own. tap's runner would load its hooks into each, at over a second a file.
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import t from "tap";

/** These start first, so that no long one is left to run by itself at the end. */
const SLOWEST = /^(runtime\/|agent\/legal|package|wheel)/;

const folder = fileURLToPath(new URL(".", import.meta.url));
const files = readdirSync(folder, { recursive: true })
  .filter((name) => name.endsWith(".test.js") && !name.startsWith("unit/"))
  .sort((a, b) => Number(SLOWEST.test(b)) - Number(SLOWEST.test(a)));

t.setTimeout(3_600_000);
t.jobs = Math.min(8, availableParallelism() + 1);
for (const name of files)
  void t.spawn("env", ["-u", "NODE_OPTIONS", process.execPath, folder + name], {
    name,
    buffered: true,
    timeout: 900_000,
  });
