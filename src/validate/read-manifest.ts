import { UsageError } from "../system/errors.js";
import { inspectFile } from "./index.js";
import type { Manifest } from "./manifest.js";
import { problemText } from "./problem.js";

export type { Manifest, ManifestScenario } from "./manifest.js";

/** A manifest with its datasets. Throws a UsageError with the first problem that `validate` would name. */
export function readManifest(file: string): Manifest {
  const { manifest, problems } = inspectFile(file);
  if (manifest === undefined) throw new UsageError(`${file}: is not an ECP manifest`);
  const [first, ...others] = problems;
  if (first === undefined) return manifest;
  const more = others.length > 0 ? " (`ecp-conformance validate` lists more problems)" : "";
  throw new UsageError(`${file}: invalid manifest: ${problemText(first)}${more}`);
}
