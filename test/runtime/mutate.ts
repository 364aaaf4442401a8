import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { inRoot } from "../support/paths.js";

/** Builds the example runtime with edits of the form [file, text, replacement], and returns its command. */
export async function mutatedRuntime(folder, name, edits) {
  const outfile = join(folder, `${name.replace(/\W+/g, "-").slice(0, 80)}.mjs`);
  const edited = (path) =>
    edits
      .filter(([file]) => `${file}.ts` === basename(path))
      .reduce(
        (source, [file, from, to]) => {
          if (!source.includes(from)) throw new Error(`examples/runtime/${file}.ts no longer has: ${from}`);
          return source.replace(from, () => to);
        },
        readFileSync(path, "utf8"),
      );
  const setup = (bundler) =>
    bundler.onLoad({ filter: /examples\/runtime\// }, ({ path }) => ({ contents: edited(path), loader: "ts" }));
  await build({
    entryPoints: [inRoot("examples/runtime/main.ts")],
    plugins: [{ name: "edits", setup }],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    logLevel: "silent",
    banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
  });
  return `'${process.execPath}' '${outfile}'`;
}
