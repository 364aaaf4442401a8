// A target with words of its own, and what the agent then finds around it.
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathsIn, shellWord } from "../../system/shell-word.js";
import { type Plan, queryOf } from "../case/plan.js";
import type { AgentStart } from "../record/launch.js";
import { withoutFolder } from "./written.js";

/** Stands for the keys and settings that users export for their agents. */
export const AGENT_VARIABLE = { FAULT_AGENT_SETTING: "inherited" };

const START_FILE = "agent-start";

/** Over stdio, a script comes before the agent and notes how it was started. */
export function targetWithWords(
  { transport, targetWords }: Plan,
  target: string,
  folder: string,
): string {
  if (!targetWords) return target;
  if (transport === "http") return target + queryOf(targetWords);
  const script = join(folder, "note-start.sh");
  const note = `printf '%s\\0' "$(pwd -P)" "$FAULT_AGENT_SETTING" "$@" > ${shellWord(join(folder, START_FILE))}`;
  writeFileSync(script, `${note}\nexec ${target}\n`);
  return ["/bin/sh", shellWord(script), ...targetWords.map(quoted)].join(" ");
}

/** Both kinds of quote get their turn. */
function quoted(word: string): string {
  return word.includes("'") && !/["$]/.test(word) ? `"${word}"` : shellWord(word);
}

export function readAgentStart(
  folder: string,
  runtime: { target: string; cwd?: string },
): AgentStart | undefined {
  const file = join(folder, START_FILE);
  if (!existsSync(file)) return undefined;
  const [agentFolder = "", setting, ...words] = readFileSync(file, "utf8").split("\0").slice(0, -1);
  // The runtime's own command line may change the folder: `cd DIR &&`, `--directory=DIR`.
  const folders = pathsIn(runtime.target, runtime.cwd).filter((path) => existsSync(path));
  const isInherited = folders.some((path) => realpathSync(path) === agentFolder);
  return {
    words,
    hasEnvironment: setting === AGENT_VARIABLE.FAULT_AGENT_SETTING,
    otherFolder: isInherited ? undefined : withoutFolder(agentFolder, folder),
  };
}
