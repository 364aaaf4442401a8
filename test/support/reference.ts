import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inRoot } from "./paths.js";

export const RELEASES = ["0.10.0", "0.9.0", "0.7.0"];

/**
 * Installs one release of ecp-sdk and ecp-runtime into its own environment under .venv, once. Returns its bin folder.
 * `library` names a file of test/reference/locks, whose packages go beside them.
 */
export function installReference(release, library = "") {
  const requirements = inRoot(
    library ? `test/reference/locks/${library}.txt` : "test/reference/requirements.txt",
  );
  const folder = inRoot(library ? `.venv/${release}-${library}` : `.venv/${release}`);
  const bin = join(folder, "bin");
  const stamp = join(folder, "installed");
  const wanted = readFileSync(requirements, "utf8");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return bin;
  execFileSync("python3", ["-m", "venv", "--clear", folder], { stdio: "pipe" });
  // Older releases ask for litellm, which they import only if it is there.
  const packages = [
    "--no-deps",
    "-r",
    requirements,
    `ecp-sdk==${release}`,
    `ecp-runtime==${release}`,
  ];
  execFileSync(join(bin, "python"), ["-m", "pip", "install", "--quiet", ...packages], {
    stdio: "pipe",
  });
  writeFileSync(stamp, wanted);
  return bin;
}

/** The options that reach an agent of test/reference, on the SDK in that bin folder. */
export function sdkAgent(bin, transport, file = "sdk_agent.py") {
  const command = `'${join(bin, "python")}' '${inRoot(`test/reference/${file}`)}'`;
  return transport === "http"
    ? { start: `${command} {port}`, target: "http://127.0.0.1:{port}/ecp" }
    : { target: command };
}

export const referenceRuntime = (bin) => ({ role: "runtime", target: `'${join(bin, "ecp")}' run` });
