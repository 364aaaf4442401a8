import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";

/**
 * The variables of the `.env` files that a target may load: in the folder where it starts, and in any folder that its
 * command names or that holds a file which it names, as in `cd app && …` and `python app/agent.py`.
 */
export function dotenvVariables(command: string, cwd = "."): [name: string, value: string | undefined][] {
  const words = command.match(/(?<=')[^']+(?=')|(?<=")[^"]+(?=")|[^\s'"=;&()]+/g) ?? [];
  const paths = [".", ...words].map((word) => resolve(cwd, word));
  const files = paths.flatMap((path) =>
    /\.env\b/.test(basename(path))
      ? [path]
      : [path, ...(path === paths[0] ? [] : [dirname(path)])].flatMap((folder) => [
          join(folder, ".env"),
          join(folder, ".env.local"),
        ]),
  );
  return [...new Set(files)].map(textOf).flatMap((text) => [
    ...Object.entries(parseEnv(text)),
    // For Node a `#` ends a value anywhere, but for Python's dotenv and for a shell only after a space.
    ...Object.entries(parseEnv(text.replace(/^([^#=\n]+=)([^\s"'#]*#\S*)/gm, "$1'$2'"))),
  ]);
}

function textOf(file: string): string {
  try {
    // A virtual environment is often called .env too, and reading a pipe would take the target's input.
    return statSync(file).isFile() ? readFileSync(file, "utf8").replace(/\r\n?/g, "\n") : "";
  } catch {
    // What this process cannot read, its target cannot read either.
    return "";
  }
}
