import { readdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

export const root = join(import.meta.dirname, "..");
export const common = {
  absWorkingDir: root,
  platform: "node",
  target: "node20",
  logLevel: "warning",
};
export const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => `${folder}/${name}`);

/** The CommonJS packages in a bundle of ES modules still call `require`. */
export const banner = {
  js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
};

export function transpile(folders) {
  const entryPoints = folders.flatMap((folder) => filesIn(folder, /\.ts$/));
  return build({ ...common, entryPoints, outdir: "dist", outbase: ".", format: "esm" });
}

/** For a target that is started hundreds of times. Node starts one file fastest, and CommonJS faster still. */
export function bundleTarget(entryPoint, outfile) {
  const format = outfile.endsWith(".cjs") ? { format: "cjs" } : { format: "esm", banner };
  return build({ ...common, ...format, entryPoints: [entryPoint], outfile, bundle: true });
}
