import { readFileSync } from "node:fs";
import { inRoot } from "../support/paths.js";

export const read = (path) => readFileSync(inRoot(path), "utf8");
export const vectorsIn = (name) => JSON.parse(read(`vectors/${name}.json`)).vectors;

/**
 * Of the vectors with which a reference implementation disagrees, those whose check its findings do
 * not name.
 */
export function withoutFinding(disagreements, release) {
  const section = read("docs/findings.md")
    .split(/^## /m)
    .find((text) => text.startsWith(release));
  return disagreements.filter(({ check }) => !section.includes(`\`${check}\``));
}
