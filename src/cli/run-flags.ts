import { type Command, Option } from "commander";
import type { FuzzOptions } from "../core/options.js";
import { UsageError } from "../system/errors.js";

export interface OutputFlags {
  out: string;
  json?: boolean;
  tap?: boolean;
}

/** The flags that give names with values. Each holds a list of texts. */
export const PAIR_FLAGS = {
  header: { form: /^([^:\s]+):\s*(.*?)\s*$/s, separator: ": ", example: "'Name: value'" },
  headerEnv: { form: /^([^=\s]+)=(.+)$/s, separator: "=", example: "NAME=VAR" },
  env: { form: /^([^=\s]+)=(.*)$/s, separator: "=", example: "NAME=value" },
};

export type PairFlag = keyof typeof PAIR_FLAGS;
type PairFlags = Partial<Record<PairFlag, string[]>>;
export type RunFlags = Omit<FuzzOptions, "headers" | "headerEnv" | "env"> & PairFlags & OutputFlags;

/** What is not a number stays text, so that the library can name it in its complaint. */
export const numeric = (text: string): number | string =>
  text.trim() !== "" && Number.isFinite(Number(text)) ? Number(text) : text;
export const repeated = (value: string, earlier: string[] = []) => [...earlier, value];
export const listed = (value: string, earlier: string[] = []) => [
  ...earlier,
  ...value.split(",").map((part) => part.trim()),
];

export function addRunFlags(command: Command): Command {
  return command
    .optionsGroup("Target:")
    .option(
      "-t, --target <command|url>",
      "the shell line that starts the target, or an HTTP agent's URL",
    )
    .option("--role <role>", "agent (default) or runtime")
    .option(
      "--start <command>",
      "start an HTTP agent, and stop it at the end; {port} is a free port",
    )
    .option("-H, --header <'Name: value'>", "send a header; repeatable", repeated)
    .option(
      "--header-env <NAME=VAR>",
      "send a header whose value is in an environment variable",
      repeated,
    )
    .option("--cwd <dir>", "the folder to start the target in")
    .option("--env <NAME=value>", "set a variable for the target; repeatable", repeated)
    .option("--input <text>", 'the input of plain steps (default: "hello")')
    .option(
      "--manifest <file>",
      "also play this ECP manifest's scenarios; its target is the default",
    )
    .option("--idle <seconds>", "also check that the agent outlasts this much silence", numeric)
    .option("--llm-judge", "test a runtime's llm_judge against a stand-in on loopback")
    .option("--audit-glob <pattern>", "where to find the audit file, if a runtime names it itself")
    .optionsGroup("Verdict:")
    .option("--require <tier>", "the grade needed for exit 0: core, strict (default) or hardened")
    .option("--only <globs>", "run only these checks; comma-separated or repeated", listed)
    .option("--skip <globs>", "leave out these checks", listed)
    .option("--baseline <file>", "known failures, which do not fail the run")
    .option(
      "--update-baseline",
      "write this run's failures to the baseline (default: ecp-baseline.yaml)",
    )
    .option("--repeat <k>", "run k times, and pass only what always passes", numeric)
    .optionsGroup("Limits:")
    .option(
      "--timeout <seconds>",
      "how long to wait for start-up or a reply (default: ECP_RPC_TIMEOUT, or 30)",
      numeric,
    )
    .option(
      "--runtime-timeout <seconds>",
      "the per-call timeout handed to a runtime (default: about 1)",
      numeric,
    )
    .option(
      "--max-steps <n>",
      "cap on agent/step messages (default for an agent: 100; 200 for fuzz, replay and --manifest)",
      numeric,
    )
    .option("--max-failures <n>", "stop after n failures at or below the required tier", numeric)
    .option("--max-duration <seconds>", "stop the run after this long, as incomplete", numeric)
    .option("--rate-limit <n>", "send an agent at most n requests a second", numeric)
    .option("--jobs <n>", "how many copies of the target may run at once", numeric)
    .option(
      "--seed <n>",
      "the seed of generated cases (default: 1; new each time for fuzz)",
      numeric,
    )
    .option(
      "--runs <n>",
      "how many generated cases to play; 0 leaves them out of the suite",
      numeric,
    )
    .optionsGroup("Output:")
    .option("--out <dir>", "the folder for reports and saved cases", "ecp-reports")
    .option("--label <text>", "what reports call the target (default: the name that it gives)")
    .addOption(
      new Option("--json", "print the JSON report in place of the human view").conflicts("tap"),
    )
    .option("--tap", "print TAP in place of the human view")
    .option("--json-out <file>", "also write the JSON report to this file")
    .option("--keep", "keep generated manifests, journals and a runtime's reports under --out")
    .option("--verbose", "print every message to stderr as it passes, with secrets masked")
    .optionsGroup("Options:")
    .option("--config <file>", "read options from this file (default: ecp-conformance.yaml)")
    .option("--no-config", "read no options from a file");
}

export function toOptions({ header, headerEnv, env, ...flags }: RunFlags): FuzzOptions {
  return {
    ...flags,
    timeout: flags.timeout ?? timeoutFromEnvironment(),
    headers: toPairs("header", "--header", header),
    headerEnv: toPairs("headerEnv", "--header-env", headerEnv),
    env: toPairs("env", "--env", env),
  };
}

function timeoutFromEnvironment(): number | undefined {
  const text = process.env.ECP_RPC_TIMEOUT;
  if (!text) return undefined;
  if (Number(text) > 0) return Number(text);
  throw new UsageError(
    `ECP_RPC_TIMEOUT needs a number of seconds above 0, not ${JSON.stringify(text)}`,
  );
}

// The complaint never repeats the argument, which may be a secret.
function toPairs(kind: PairFlag, flag: string, given: string[] = []): Record<string, string> {
  const { form, example } = PAIR_FLAGS[kind];
  const toPair = (text: string) => {
    const [, name, value = ""] = form.exec(text) ?? [];
    if (name === undefined) throw new UsageError(`${flag} needs the form ${example}`);
    return [name, value] as const;
  };
  return Object.fromEntries(given.map(toPair));
}
