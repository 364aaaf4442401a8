import { join } from "node:path";
import { shellWord } from "../system/shell-word.js";
import type { Settings } from "./context.js";
import type { RunOptions } from "./options.js";

/** The command that shows one failure again. Secrets are left to variables, which the shell asks for if they are unset. */
export function rerunCommand(
  settings: Settings,
  options: RunOptions,
  what: { only: string } | { file: string },
  redact: (text: string) => string,
): string {
  const flag = (name: string, value: string | number | undefined) =>
    value === undefined || value === "" ? [] : [`--${name}`, shellWord(redact(String(value)))];
  const fromVariable = (name: string) => `"\${${name.replace(/\W|^\d/g, "_")}:?}"`;
  return [
    "ecp-conformance",
    ...("file" in what
      ? ["replay", shellWord(join(options.out ?? "", what.file))]
      : [...flag("only", what.only), ...flag("runs", 0)]),
    ...flag("role", settings.role === "agent" ? undefined : settings.role),
    ...flag("target", settings.target),
    ...flag("start", settings.start),
    ...flag("cwd", settings.cwd),
    ...flag("input", options.input),
    ...flag("timeout", options.timeout),
    ...flag("runtime-timeout", options.runtimeTimeout),
    ...Object.keys(options.headers ?? {}).map(
      (name) => `-H ${shellWord(`${name}: `)}${fromVariable(name.toUpperCase())}`,
    ),
    ...Object.entries(options.headerEnv ?? {}).flatMap(([name, variable]) => flag("header-env", `${name}=${variable}`)),
    ...Object.keys(settings.env).map((name) => `--env ${shellWord(`${name}=`)}${fromVariable(name)}`),
  ].join(" ");
}
