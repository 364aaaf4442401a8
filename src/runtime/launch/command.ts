import { shellWord } from "../../system/shell-word.js";

const FLAGS = {
  manifest: "--manifest",
  report: "--json-out",
  audit: "--audit-out",
  timeout: "--timeout",
  "max-duration": "--max-duration",
} as const;

export type Argument = keyof typeof FLAGS;

const PLACEHOLDER = /(["']?)\{(manifest|report|audit|timeout|max-duration)\}\1/g;

/** The arguments for which a target has placeholders. With none, flags are appended to it. */
export function placeholdersIn(target: string): Argument[] {
  return [...target.matchAll(PLACEHOLDER)].map((match) => match[2] as Argument);
}

export function commandLine(target: string, values: Record<Argument, string | undefined>): string {
  if (placeholdersIn(target).length > 0) {
    return target.replace(PLACEHOLDER, (_, __, name: Argument) => shellWord(values[name] ?? ""));
  }
  const flags = Object.entries(FLAGS).flatMap(([name, flag]) => {
    const value = values[name as Argument];
    return value === undefined ? [] : [flag, shellWord(value)];
  });
  return [target.trimEnd(), ...flags].join(" ");
}
