import { basename, join } from "node:path";
import { shellWord } from "../system/shell-word.js";
import type { Settings } from "./context.js";
import type { RunOptions } from "./options.js";
import { isSecretHeader } from "./secrets.js";

/** A rerun writes here, so that the full run's reports stay. */
const RERUN_FOLDER = "rerun";

/** The command that shows one failure again. Secrets are left to variables, which the shell asks for if they are unset. */
export function rerunCommand(
  settings: Settings,
  options: RunOptions,
  what: { only: string } | { file: string },
  redact: (text: string) => string,
): string {
  const { out = "ecp-reports" } = options;
  const fromVariable = (name: string) => `"\${${name.replace(/\W|^\d/g, "_")}:?}"`;
  const word = (value: string, variable: string) =>
    redact(value) === value ? shellWord(value) : fromVariable(variable);
  const flag = (name: string, value: string | number | undefined) =>
    value === undefined ? [] : [`--${name}`, word(String(value), `ECP_${name.toUpperCase()}`)];
  const header = ([name, value]: [string, string]) =>
    `-H ${shellWord(`${name}: `)}${isSecretHeader(name) ? fromVariable(name.toUpperCase()) : shellWord(value)}`;
  const variable = ([name, value]: [string, string]) => `--env ${shellWord(`${name}=`)}${word(value, name)}`;
  return [
    options.command ?? "ecp-conformance",
    ...("file" in what ? ["replay", shellWord(join(out, what.file))] : ["--only", what.only, "--runs", "0"]),
    ...flag("role", settings.role === "agent" ? undefined : settings.role),
    ...flag("target", settings.target || undefined),
    ...flag("start", settings.start),
    ...flag("cwd", settings.cwd),
    ...flag("input", options.input),
    ...flag("timeout", options.timeout),
    ...flag("runtime-timeout", options.runtimeTimeout),
    ...flag("rate-limit", options.rateLimit),
    ...flag("idle", options.idle),
    ...(options.llmJudge ? ["--llm-judge"] : []),
    ...Object.entries(options.headers ?? {}).map(header),
    ...Object.entries(options.headerEnv ?? {}).map(([name, from]) => `--header-env ${shellWord(`${name}=${from}`)}`),
    ...Object.entries(settings.env).map(variable),
    ...["--out", shellWord(basename(out) === RERUN_FOLDER ? out : join(out, RERUN_FOLDER))],
  ].join(" ");
}
