import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { unlessThrown } from "../protocol/json.js";
import { pathsIn } from "../system/shell-word.js";

/**
 * The variables of the `.env` files that a target may load: in the folder where it starts, and in any folder that its
 * command names or that holds a file which it names, as in `cd app && …` and `python app/agent.py`.
 */
export function dotenvVariables(
  command: string,
  cwd = ".",
): [name: string, value: string | undefined][] {
  const paths = pathsIn(command, cwd);
  const files = paths.flatMap((path) => {
    const folders = path === paths[0] ? [path] : [path, dirname(path)];
    return /\.env\b/.test(basename(path))
      ? path
      : folders.flatMap((it) => [join(it, ".env"), join(it, ".env.local")]);
  });
  return [...new Set(files)].map(textOf).flatMap((text) => [
    ...Object.entries(parseEnv(text)),
    // For Node a `#` ends a value anywhere, but for Python's dotenv and for a shell only after a space.
    ...Object.entries(parseEnv(text.replace(/^([^#=\n]+=)([^\s"'#]*#\S*)/gm, "$1'$2'"))),
  ]);
}

function textOf(file: string): string {
  // A virtual environment is often called .env too, and reading a pipe would take the target's input.
  // What this process cannot read, its target cannot read either.
  return (
    unlessThrown(() =>
      statSync(file).isFile() ? readFileSync(file, "utf8").replace(/\r\n?/g, "\n") : "",
    ) ?? ""
  );
}
