// Finds the `.env` files that a target may load.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { unlessThrown } from "../protocol/json.js";
import { pathsIn } from "../system/shell-word.js";

/** Such a file is committed, and holds placeholders. */
const EXAMPLE = /(^|[._-])(example|sample|template)\b/i;
/** As in `.env`, `.env.production` and `prod.env`. */
const ENV_FILE = /^\.env|\.env$/;
/** As in `python -m app.agent` and `uvicorn app.main:api`. */
const PYTHON_MODULE = /(?<=\s)\w+(\.\w+)+(?=[\s:"']|$)/g;

/** The text of each, with LF as its line end. */
export function envFileTexts(command: string, cwd = "."): string[] {
  const paths = pathsNamedBy(command, cwd);
  const namedFiles = paths.filter((path) => /\.env\b/.test(basename(path)));
  const ownFolders = new Set(paths.map((path) => (isFolder(path) ? path : dirname(path))));
  const folders = new Set([...ownFolders].filter(isFolder).flatMap(withParents));
  const files = new Set([...namedFiles, ...[...folders].flatMap(envFilesIn)]);
  return [...files].flatMap((file) => textOf(file) ?? []);
}

/**
 * Each word as a path, also from each folder that the command names, as in
 * `cd app && python src/agent.py`.
 */
function pathsNamedBy(command: string, cwd: string): string[] {
  const modules = (command.match(PYTHON_MODULE) ?? []).map((name) => name.replaceAll(".", "/"));
  const words = [command, ...modules].join(" ");
  const startingFolders = new Set([resolve(cwd), ...pathsIn(words, cwd).filter(isFolder)]);
  return [...startingFolders].flatMap((folder) => pathsIn(words, folder));
}

/** The folder and its parents, up to the root of its repository if it is in one. */
function withParents(folder: string): string[] {
  const parent = dirname(folder);
  const isRoot = parent === folder || existsSync(join(folder, ".git"));
  return isRoot ? [folder] : [folder, ...withParents(parent)];
}

function envFilesIn(folder: string): string[] {
  // A folder that cannot be listed may still give a file by its name.
  const names = unlessThrown(() => readdirSync(folder)) ?? [".env", ".env.local"];
  return names
    .filter((name) => ENV_FILE.test(name) && !EXAMPLE.test(name))
    .map((name) => join(folder, name));
}

function isFolder(path: string): boolean {
  return unlessThrown(() => statSync(path).isDirectory()) ?? false;
}

/** What this process cannot read, its target cannot read either. */
function textOf(file: string): string | undefined {
  return unlessThrown(() => {
    // A virtual environment is often called .env too, and reading a pipe would take the target's
    // input.
    if (!statSync(file).isFile()) return undefined;
    return new TextDecoder().decode(readFileSync(file)).replace(/\r\n?/g, "\n");
  });
}
