import { basename, join } from "node:path";
import { MASK, type Redactor } from "../secrets/redact.js";
import { isSecretHeader } from "../secrets/secrets.js";
import { looksSecret } from "../secrets/variables.js";
import { shellWord } from "../system/shell-word.js";
import type { Settings } from "./context.js";
import type { RunOptions } from "./options.js";
import type { Finding } from "./result-store.js";

/** A rerun writes here, so that the full run's reports stay. */
const RERUN_FOLDER = "rerun";

export interface Run {
  settings: Settings;
  options: RunOptions;
  redact: Redactor;
}

/** The command that shows one failure again. Secrets are left to variables, which the shell asks for if they are unset. */
export function rerunCommand(run: Run, finding: Partial<Finding>, caseFile: string): string {
  const { command = "ecp-conformance", out = "ecp-reports" } = run.options;
  const rerunOut = basename(out) === RERUN_FOLDER ? out : join(out, RERUN_FOLDER);
  const words = argumentsFor(run, finding, join(out, caseFile));
  return [command, ...words, "--out", shellWord(rerunOut)].join(" ");
}

function argumentsFor(run: Run, finding: Partial<Finding>, casePath: string): string[] {
  const { mode, role, target } = run.settings;
  const { owner, scripted } = finding;
  if (owner && mode === "analyze" && role === "runtime") {
    return ["analyze", shellWord(target), "--role", "runtime", "--only", owner.id];
  }
  const whatToPlay =
    owner && scripted ? ["--only", owner.id, "--runs", "0"] : ["replay", shellWord(casePath)];
  return [
    ...whatToPlay,
    ...targetFlags(run, finding),
    ...headerFlags(run, finding),
    ...envFlags(run),
  ];
}

function targetFlags({ settings, options, redact }: Run, finding: Partial<Finding>): string[] {
  const { target, cwd } = finding.recorded ?? settings;
  const longerTimeout = finding.violation && timeoutFor(finding.violation, settings);
  const values = {
    role: settings.role === "agent" ? undefined : settings.role,
    target: target === "" ? undefined : target,
    start: settings.start,
    cwd,
    input: options.input,
    timeout: longerTimeout ?? options.timeout,
    "runtime-timeout": options.runtimeTimeout,
    "audit-glob": options.auditGlob,
    "rate-limit": options.rateLimit,
    idle: options.idle,
  };
  const flags = Object.entries(values).flatMap(([name, value]) => {
    if (value === undefined) return [];
    return `--${name} ${valueOrVariable(String(value), `ECP_${name.toUpperCase()}`, redact)}`;
  });
  return options.llmJudge ? [...flags, "--llm-judge"] : flags;
}

function headerFlags({ options, redact }: Run, { recorded }: Partial<Finding>): string[] {
  const { headers = {}, headerEnv = {} } = options;
  // A recording keeps only the names of its headers.
  const names = recorded?.headerNames ?? Object.keys(headers);
  const given = names.map((name) => {
    const variable = name.toUpperCase();
    const value =
      recorded || isSecretHeader(name)
        ? requiredVariable(variable)
        : valueOrVariable(headers[name] ?? "", variable, redact);
    return `-H ${shellWord(`${name}: `)}${value}`;
  });
  const fromVariables = Object.entries(headerEnv).map(
    ([name, variable]) => `--header-env ${shellWord(`${name}=${variable}`)}`,
  );
  return [...given, ...fromVariables];
}

function envFlags({ settings, redact }: Run): string[] {
  return Object.entries(settings.env).map(([name, value]) => {
    const word = looksSecret(name, value)
      ? requiredVariable(name)
      : valueOrVariable(value, name, redact);
    return `--env ${shellWord(`${name}=`)}${word}`;
  });
}

/** The variable stands in for a value that holds a secret, or that held one before it was masked. */
function valueOrVariable(value: string, variable: string, { mask }: Redactor): string {
  const holdsSecret = mask(value) !== value || value.includes(MASK);
  return holdsSecret ? requiredVariable(variable) : shellWord(value);
}

function requiredVariable(name: string): string {
  const identifier = name.replace(/\W|^\d/g, "_");
  return `"\${${identifier}:?}"`;
}

/** For an agent that may only have been slow to start, a rerun with the same timeout would tell nothing new. */
function timeoutFor(
  { cause, detail }: Finding["violation"],
  settings: Settings,
): number | undefined {
  if (cause !== "no-reply" || detail !== "at start") return undefined;
  return Math.max(30, Math.ceil((4 * settings.timeoutMs) / 1000));
}
