// Builds the part of dist/ that users get. It also runs in an installed package, and for the wheel.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import standalone from "ajv/dist/standalone/index.js";
import addFormats from "ajv-formats";
import { build } from "esbuild";
import { banner, bundleTarget, common, filesIn, root, transpile } from "./build-helpers.js";

/** Compiling a schema costs more than a whole run against a fast agent, so it is done here. */
function precompileSchemas() {
  const schemas = filesIn("schema", /^ecp-.*\.json$/).map((file) =>
    JSON.parse(readFileSync(file, "utf8")),
  );
  const ajv = new Ajv({
    schemas,
    allErrors: true,
    verbose: true,
    allowUnionTypes: true,
    code: { source: true },
  });
  addFormats(ajv);
  const names = schemas.map(({ $id }) => [$id.replace(/^ecp-|\.json$/g, ""), $id]);
  writeFileSync("dist/validators.cjs", standalone(ajv, Object.fromEntries(names)));
}

/** The badge's font tables are 900 KB, which JSON.parse reads much faster than the JavaScript parser. */
const parseJsonAtRunTime = {
  name: "json",
  setup: ({ onLoad }) =>
    onLoad({ filter: /anafanafo.*\.json$/ }, ({ path }) => ({
      contents: `module.exports = JSON.parse(${JSON.stringify(readFileSync(path, "utf8"))})`,
    })),
};

/** A failure to load, as for lack of file descriptors, would otherwise exit 1, which blames the target. */
const LAUNCHER = `#!/usr/bin/env node
import("./main.js").catch((error) => {
  console.error("ecp-conformance: " + error.message);
  process.exitCode = 3;
});
`;

/** A few files load much faster than hundreds. Each `import()` becomes a chunk that loads only when needed. */
async function bundleCommand() {
  await build({
    ...common,
    entryPoints: ["src/cli/main.ts"],
    outdir: "dist/bin",
    format: "esm",
    bundle: true,
    splitting: true,
    plugins: [parseJsonAtRunTime],
    minifyWhitespace: true,
    legalComments: "linked",
    banner,
  });
  writeFileSync("dist/bin/ecp-conformance.cjs", LAUNCHER, { mode: 0o755 });
}

process.chdir(root);
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
precompileSchemas();
await Promise.all([
  transpile(["src", "suites", "fault-agents", "examples"]),
  bundleCommand(),
  bundleTarget("fault-agents/main.ts", "dist/fault-agents/fault-agent.cjs"),
]);
