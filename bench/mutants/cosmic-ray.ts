import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inRoot } from "../../test/support/paths.js";

export const toolFolder = inRoot(".venv/cosmic-ray");

/** Only what makes mutants is installed, not what Cosmic Ray needs to run tests and keep results. */
function install() {
  const python = join(toolFolder, "bin/python");
  const stamp = join(toolFolder, "installed");
  const requirements = inRoot("bench/mutants/requirements.txt");
  const wanted = readFileSync(requirements, "utf8");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return python;
  execFileSync("python3", ["-m", "venv", "--clear", toolFolder]);
  execFileSync(python, ["-m", "pip", "install", "--quiet", "--no-deps", "-r", requirements]);
  writeFileSync(stamp, wanted);
  return python;
}

/** The first mutants of the package, in the order that the seed gives. */
export function mutantsOf(packageFolder, seed, count) {
  const words = [inRoot("bench/mutants/sample.py"), packageFolder, String(seed), String(count)];
  const lines = execFileSync(install(), words, { encoding: "utf8", maxBuffer: Infinity });
  return lines
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}
