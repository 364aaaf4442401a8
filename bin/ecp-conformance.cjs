#!/usr/bin/env node
// This file is not built, so the command exists even after an install that ran no scripts.
const { existsSync } = require("node:fs");
const { join } = require("node:path");

const program = join(__dirname, "../dist/bin/ecp-conformance.cjs");

if (existsSync(program)) {
  require(program);
} else {
  const script = join(__dirname, "../scripts/build-package.js");
  console.error(
    "ecp-conformance: this copy is not built, as after an install with --ignore-scripts. Build it with:",
  );
  console.error(`  node '${script.replaceAll("'", "'\\''")}'`);
  process.exitCode = 3;
}
