import { resolve } from "node:path";

/** Between single quotes, between double quotes, or up to the next sign of the shell. */
const WORD = /(?<=')[^']+(?=')|(?<=")[^"]+(?=")|[^\s'"=;&()]+/g;

/** Quotes the word, if a shell would otherwise read it as something else. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The folder in which a command starts, and each of its words as a path from there. */
export function pathsIn(command: string, cwd = "."): string[] {
  const words = command.match(WORD) ?? [];
  return [".", ...words].map((word) => resolve(cwd, word));
}
