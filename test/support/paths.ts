import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { shellWord } from "../../src/system/shell-word.js";
import "./environment.js";

// Tests run from dist/test/.
export const root = fileURLToPath(new URL("../../../", import.meta.url));
export const inRoot = (path) => join(root, path);
export const cli = inRoot("dist/bin/ecp-conformance.cjs");

/** The shell line that runs a built script, such as `examples/agent`. */
export const nodeCommand = (script, ...args) =>
  [process.execPath, inRoot(`dist/${script}${extname(script) ? "" : ".js"}`), ...args]
    .map(shellWord)
    .join(" ");

export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "ecp-test-"));
  t.teardown(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
