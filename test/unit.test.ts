// Runs the unit tests in one process: loading tap once per file would cost more than they do.
// So none may set a teardown on the root test, which would then end before the next file is loaded.
import { readdirSync } from "node:fs";

const folder = new URL("unit/", import.meta.url);
for (const name of readdirSync(folder, { recursive: true })) {
  if (name.endsWith(".test.js")) await import(new URL(name, folder));
}
