import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { userEnvironment } from "./environment.js";
import { root } from "./paths.js";

const NODE_COMMANDS = ["node", "nodejs", "npm", "npx"];

/** Fills a folder with links to the system's commands other than Node's, to stand for the PATH. */
function pathWithoutNode(folder) {
  mkdirSync(folder);
  for (const name of readdirSync("/usr/bin").filter((name) => !NODE_COMMANDS.includes(name)))
    symlinkSync(join("/usr/bin", name), join(folder, name));
  return folder;
}

/**
 * Builds the wheel and installs it, with `packages`, in a new virtual environment, all with no Node on the PATH.
 * Returns the wheel's path, the environment's bin folder, and that PATH with and without the bin folder.
 */
export async function installWheel(folder, ...packages) {
  await execa("python3", ["-m", "venv", join(folder, "venv")]);
  const bin = join(folder, "venv/bin");
  const systemPath = pathWithoutNode(join(folder, "system"));
  const options = { cwd: folder, env: { ...userEnvironment, PATH: systemPath } };
  const pip = (...words) => execa(join(bin, "python"), ["-m", "pip", ...words], options);

  await pip("wheel", "--no-deps", root);
  const [wheel] = readdirSync(folder).filter((name) => name.endsWith(".whl"));
  await pip("install", "--no-compile", wheel, ...packages);
  return { wheel: join(folder, wheel), bin, systemPath, activePath: bin + delimiter + systemPath };
}
