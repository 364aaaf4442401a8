import { basename, join } from "node:path";
import { MASK } from "../secrets/redact.js";
import { isSecretHeader } from "../secrets/secrets.js";
import { looksSecret } from "../secrets/variables.js";
import { shellWord } from "../system/shell-word.js";
import type { Settings } from "./context.js";
import type { RunOptions } from "./options.js";
import type { Finding } from "./result-store.js";

/** A rerun writes here, so that the full run's reports stay. */
const RERUN_FOLDER = "rerun";

/** The command that shows one failure again. Secrets are left to variables, which the shell asks for if they are unset. */
export function rerunCommand(
  settings: Settings,
  options: RunOptions,
  { owner, violation, scripted, recorded }: Partial<Finding>,
  caseFile: string,
  redact: (text: string) => string,
): string {
  const { out = "ecp-reports" } = options;
  const rerunOut = basename(out) === RERUN_FOLDER ? out : join(out, RERUN_FOLDER);
  const fromVariable = (name: string) => `"\${${name.replace(/\W|^\d/g, "_")}:?}"`;
  const word = (value: string, variable: string, isSecret = false) =>
    isSecret || redact(value) !== value || value.includes(MASK)
      ? fromVariable(variable)
      : shellWord(value);
  const flag = (name: string, value: string | number | undefined) =>
    value === undefined ? [] : [`--${name}`, word(String(value), `ECP_${name.toUpperCase()}`)];
  const header = ([name, value]: readonly [string, string]) =>
    `-H ${shellWord(`${name}: `)}${word(value, name.toUpperCase(), !!recorded || isSecretHeader(name))}`;
  const variable = ([name, value]: [string, string]) =>
    `--env ${shellWord(`${name}=`)}${word(value, name, looksSecret(name, value))}`;
  const line = (...words: string[]) =>
    [options.command ?? "ecp-conformance", ...words, "--out", shellWord(rerunOut)].join(" ");
  if (settings.mode === "analyze" && settings.role === "runtime" && owner)
    return line("analyze", shellWord(settings.target), "--role", "runtime", "--only", owner.id);
  const { target, cwd } = recorded ?? settings;
  const headers = recorded
    ? recorded.headerNames.map((name) => [name, ""] as const)
    : Object.entries(options.headers ?? {});
  return line(
    ...(scripted && owner
      ? ["--only", owner.id, "--runs", "0"]
      : ["replay", shellWord(join(out, caseFile))]),
    ...flag("role", settings.role === "agent" ? undefined : settings.role),
    ...flag("target", target || undefined),
    ...flag("start", settings.start),
    ...flag("cwd", cwd),
    ...flag("input", options.input),
    ...flag("timeout", (violation && timeoutFor(violation, settings)) ?? options.timeout),
    ...flag("runtime-timeout", options.runtimeTimeout),
    ...flag("audit-glob", options.auditGlob),
    ...flag("rate-limit", options.rateLimit),
    ...flag("idle", options.idle),
    ...(options.llmJudge ? ["--llm-judge"] : []),
    ...headers.map(header),
    ...Object.entries(options.headerEnv ?? {}).map(
      ([name, from]) => `--header-env ${shellWord(`${name}=${from}`)}`,
    ),
    ...Object.entries(settings.env).map(variable),
  );
}

/** For an agent that may only have been slow to start, a rerun with the same timeout would tell nothing new. */
function timeoutFor(
  { cause, detail }: Finding["violation"],
  settings: Settings,
): number | undefined {
  if (cause !== "no-reply" || detail !== "at start") return undefined;
  return Math.max(30, Math.ceil((4 * settings.timeoutMs) / 1000));
}
