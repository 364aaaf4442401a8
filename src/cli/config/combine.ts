import { NOT_FOR } from "../../core/settings.js";
import { isUrl } from "../../core/target-options.js";
import type { RunFlags } from "../run-flags.js";

type Flags = Partial<RunFlags>;
type Name = keyof Flags;

/** Another target must not be sent this one's secrets, nor be excused its failures. */
const OF_ONE_TARGET: Name[] = ["target", "start", "header", "headerEnv", "env", "baseline"];

export interface Sources {
  /** The name of the command, such as `fuzz`. */
  command: string;
  flags: Flags;
  file: Flags;
  /** The folder that holds the file. */
  folder: string;
}

/** The options of one run: its flags, and what applies of the config file. */
export function combine(sources: Sources): Flags {
  const { flags, folder } = sources;
  const unused = unusedNames(sources);
  const file: Flags = Object.fromEntries(
    Object.entries(sources.file).filter(([name]) => !unused.includes(name as Name)),
  );
  const headerNames = [...(flags.header ?? []), ...(flags.headerEnv ?? [])].map(headerNameOf);
  const notReplaced = (headers: string[] = []) =>
    headers.filter((header) => !headerNames.includes(headerNameOf(header)));

  const combined = {
    ...file,
    ...flags,
    header: [...notReplaced(file.header), ...(flags.header ?? [])],
    headerEnv: [...notReplaced(file.headerEnv), ...(flags.headerEnv ?? [])],
    env: [...(file.env ?? []), ...(flags.env ?? [])],
  };
  // The paths in the file's commands are relative to the file too.
  const isCommandFromFile = !isOtherTarget(sources) && flags.start === undefined;
  if (isCommandFromFile && folder !== ".") combined.cwd ??= folder;
  return combined;
}

/** What the file says of its own target, if this run is for another. */
export function discardedWithTarget(sources: Sources): Name[] {
  return isOtherTarget(sources) ? OF_ONE_TARGET.filter((name) => name in sources.file) : [];
}

function unusedNames(sources: Sources): Name[] {
  const { command, flags, file } = sources;
  const names = discardedWithTarget(sources);
  if (flags.role && flags.role in NOT_FOR) names.push(...NOT_FOR[flags.role]);
  if (flags.json || flags.tap) names.push("json", "tap");
  // Both say when fuzzing ends.
  if (flags.time !== undefined || flags.runs !== undefined) names.push("time", "runs");
  // This is how generated cases are left out of the suite.
  if (command === "fuzz" && file.runs === 0) names.push("runs");
  return names;
}

function isOtherTarget({ command, flags, file }: Sources): boolean {
  if (flags.target !== undefined) return true;
  // `call` talks only to agents.
  if (command === "call" && file.role === "runtime") return true;
  // With a URL in the file, --start only says how that agent is started.
  if (flags.start !== undefined) return !isUrl(file.target ?? "");
  return flags.manifest !== undefined && file.target === undefined && file.start === undefined;
}

function headerNameOf(header: string): string {
  return header.replace(/[:=].*/s, "").toLowerCase();
}
