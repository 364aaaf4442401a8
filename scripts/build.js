// Builds dist/ without checking types, which `npm run typecheck` does.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import standalone from "ajv/dist/standalone/index.js";
import addFormats from "ajv-formats";
import { build } from "esbuild";

const common = { platform: "node", target: "node20", logLevel: "warning" };
const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => `${folder}/${name}`);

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

function transpile() {
  const folders = ["src", "suites", "fault-agents", "examples", "test", "bench", "scripts"];
  const entryPoints = folders.flatMap((folder) => filesIn(folder, /\.ts$/));
  return build({ ...common, entryPoints, outdir: "dist", outbase: ".", format: "esm" });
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

/** The CommonJS packages in a bundle of ES modules still call `require`. */
const banner = {
  js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
};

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

/** For a target that is started hundreds of times. Node starts one file fastest, and CommonJS faster still. */
function bundleTarget(entryPoint, outfile) {
  const format = outfile.endsWith(".cjs") ? { format: "cjs" } : { format: "esm", banner };
  return build({ ...common, ...format, entryPoints: [entryPoint], outfile, bundle: true });
}

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
precompileSchemas();
await Promise.all([
  transpile(),
  bundleCommand(),
  bundleTarget("fault-agents/main.ts", "dist/fault-agents/fault-agent.cjs"),
  bundleTarget("test/agent/shop-agent.ts", "dist/test/agent/shop-agent.cjs"),
  bundleTarget("test/agent/plumbing-agent.ts", "dist/test/agent/plumbing-agent.cjs"),
  bundleTarget("examples/agent/main.ts", "dist/test/example-agent.js"),
  bundleTarget("examples/runtime/main.ts", "dist/test/example-runtime.cjs"),
]);
