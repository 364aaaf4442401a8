import { resolve } from "node:path";

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The folder in which a command starts, and each of its words as a path from there. */
export function pathsIn(command: string, cwd = "."): string[] {
  const words = command.match(/(?<=')[^']+(?=')|(?<=")[^"]+(?=")|[^\s'"=;&()]+/g) ?? [];
  return [".", ...words].map((word) => resolve(cwd, word));
}
