// Each command loads its code only when it runs, which keeps the others quick.
import type { Command } from "commander";
import type { Report } from "../report/schema.js";
import { TOOL_NAME, TOOL_VERSION } from "../system/package.js";
import type { CallFlags } from "./call.js";
import type { ListFlags } from "./checks.js";
import { findConfig } from "./config/find.js";
import type { FaultAgentFlags } from "./fault-agent.js";
import { printError } from "./print.js";
import type { ProxyFlags } from "./proxy.js";
import { addRunFlags, numeric, type OutputFlags, repeated, type RunFlags } from "./run-flags.js";
import { DiscreetCommand } from "./unknown-option.js";

const EXAMPLES = `
Examples:
  ecp-conformance                    (with the options in ecp-conformance.yaml)
  ecp-conformance --target "python agent.py"
  ecp-conformance --target http://127.0.0.1:8765/ecp -H "Authorization: Bearer $TOKEN"
  ecp-conformance --start "python server.py --port {port}" --target "http://127.0.0.1:{port}/ecp"
  ecp-conformance --role runtime --target "ecp run"
  ecp-conformance call --target "python agent.py" "Where is order A100?"
  ecp-conformance fuzz --target "python agent.py" --time 60
  ecp-conformance replay ecp-reports/cases --target "python agent.py"
  ecp-conformance proxy --target "python agent.py" --record recordings    (as a manifest's target)
  ecp-conformance analyze recordings

Exit codes: 0 the required grade was reached, 1 a check failed, 2 wrong usage, 3 incomplete.`;

/** The suite's options that say how to reach an agent. */
const FOR_CALL = [
  "target",
  "start",
  "header",
  "header-env",
  "cwd",
  "env",
  "timeout",
  "rate-limit",
  "verbose",
  "config",
  "no-config",
];

/** The suite's options that concern no target. */
const FOR_ANALYZE = [
  "role",
  "require",
  "only",
  "skip",
  "baseline",
  "update-baseline",
  "max-failures",
  "out",
  "label",
  "json",
  "tap",
  "json-out",
];

type ExitWith = (code: number) => void;

export function createProgram(exitWith: ExitWith): Command {
  const program = new DiscreetCommand(TOOL_NAME)
    .description("Tests an agent or a runtime against the Evaluation Context Protocol (ECP).")
    .usage("--target <command|url> [options]\n       ecp-conformance <command> [options]")
    .enablePositionalOptions()
    .exitOverride()
    .configureHelp({ helpWidth: 100 })
    .configureOutput({ outputError: (text) => printError(inOneLine(text)) })
    .addHelpText("after", EXAMPLES);

  addRunFlags(program)
    .version(TOOL_VERSION)
    .helpCommand(true)
    .hook("preSubcommand", refuseOptionsBefore)
    .hook("preAction", readConfigFile)
    .action(async (flags: RunFlags) => exitWith(await run("suite", flags)));

  addCall(program, exitWith);
  addFuzzAndReplay(program, exitWith);
  addProxyAndAnalyze(program, exitWith);
  addListAndExplain(program);
  addFaultAgent(program, exitWith);
  addFileCommands(program, exitWith);

  for (const command of [program, ...program.commands]) {
    command.option("--debug", "show the stack trace of this tool's own errors");
  }
  return program;
}

async function run(mode: Report["mode"], flags: RunFlags, paths: string[] = []): Promise<number> {
  const { runCommand } = await import("./run.js");
  return runCommand(mode, flags, paths);
}

function addCall(program: Command, exitWith: ExitWith): void {
  const call = program
    .command("call")
    .description("send an agent your own inputs, and show its replies and any rule they break")
    .argument("[input...]", "each is sent as a step; with none, each line of stdin is")
    .option("--raw <text>", "send this as a whole message, after the inputs; repeatable", repeated)
    .option("--manifest <file>", "take the target from this ECP manifest")
    .option("--require <tier>", "a broken rule up to this tier gives exit 1 (default: strict)")
    .action(async (inputs: string[], flags: CallFlags) => {
      const { callCommand } = await import("./call.js");
      exitWith(await callCommand(inputs, flags));
    });
  copyOptions(program, call, FOR_CALL);
}

function addFuzzAndReplay(program: Command, exitWith: ExitWith): void {
  addRunFlags(program.command("fuzz"))
    .description("play generated cases, and shrink what fails")
    .option("--time <seconds>", "how long to go on (default: 30, unless --runs is given)", numeric)
    .option(
      "--stubbed",
      "the agent's model and tools are stand-ins: no cap on steps, and inputs may be altered",
    )
    .action(async (flags: RunFlags) => exitWith(await run("fuzz", flags)));

  addRunFlags(program.command("replay"))
    .description("play saved cases; exit 1 while one still fails")
    .argument("<case...>", "case files, or folders of them")
    .action(async (paths: string[], flags: RunFlags) =>
      exitWith(await run("replay", flags, paths)),
    );
}

function addProxyAndAnalyze(program: Command, exitWith: ExitWith): void {
  program
    .command("proxy")
    .description("stand between a runtime and an agent, and record what passes")
    .option("-t, --target <command|url>", "the agent: the shell line that starts it, or its URL")
    .option("--record <dir>", "the folder for the recordings, which hold the conversation")
    .option("--http", "serve HTTP on 127.0.0.1 in place of stdio, and print the URL")
    .option("--port <n>", "the port for --http (default: a free one)", numeric)
    .option("-H, --header <'Name: value'>", "add a header for an HTTP agent; repeatable", repeated)
    .option(
      "--header-env <NAME=VAR>",
      "add a header whose value is in an environment variable",
      repeated,
    )
    .option(
      "--inject <fault[@n]>",
      "play this fault in place of the reply to step n (default: 1); repeatable",
      repeated,
    )
    .option(
      "--timeout <seconds>",
      "the runtime's, for faults that are slow (default: ECP_RPC_TIMEOUT, or 30)",
      numeric,
    )
    .action(async (flags: ProxyFlags) => {
      const { proxyCommand } = await import("./proxy.js");
      await proxyCommand(flags);
    });

  const analyze = program
    .command("analyze")
    .description("judge what the proxy recorded")
    .argument("<dir>", "a folder of recordings, or one of them")
    .action(async (path: string, flags: RunFlags) => exitWith(await run("analyze", flags, [path])));
  copyOptions(program, analyze, FOR_ANALYZE);
}

function addListAndExplain(program: Command): void {
  program
    .command("list")
    .description("list the checks")
    .option("--role <role>", "only those for agent or runtime")
    .option("--json", "print them as JSON")
    .action(async (flags: ListFlags) => {
      const { listCommand } = await import("./checks.js");
      await listCommand(flags);
    });

  program
    .command("explain")
    .description("show a check's rule, its source and its fix")
    .argument("<check-id>")
    .action(async (id: string) => {
      const { explainCommand } = await import("./checks.js");
      await explainCommand(id);
    });
}

function addFaultAgent(program: Command, exitWith: ExitWith): void {
  program
    .command("fault-agent")
    .description("run an agent with one fault, for your own tests")
    .argument("[fault]", "a name from --list; without one, the agent is healthy")
    .option("--http", "serve HTTP on 127.0.0.1, and print the URL")
    .option("--port <n>", "the port for --http (default: a free one)", numeric)
    .option("--list", "list the faults")
    .option("--json", "with --list, print them as JSON")
    .action(async (name: string | undefined, flags: FaultAgentFlags) => {
      const { faultAgentCommand } = await import("./fault-agent.js");
      exitWith(await faultAgentCommand(name, flags));
    });
}

function addFileCommands(program: Command, exitWith: ExitWith): void {
  program
    .command("validate")
    .description("check ECP manifests, reports and audit records")
    .argument("<file...>")
    .action(async (files: string[]) => {
      const { validateCommand } = await import("./validate.js");
      exitWith(validateCommand(files));
    });

  program
    .command("diff")
    .description("compare two reports; exit 1 on a regression")
    .argument("<old.json>")
    .argument("<new.json>")
    .option("--json", "print the changes as JSON")
    .action(async (older: string, newer: string, flags: { json?: boolean }) => {
      const { diffCommand } = await import("./reports.js");
      exitWith(diffCommand(older, newer, flags));
    });

  program
    .command("report")
    .description("render a saved report again; several make a matrix")
    .argument("<report.json...>")
    .option("--out <dir>", "the folder to write to", "ecp-reports")
    .option("--json", "print the JSON report in place of the human view")
    .option("--tap", "print TAP in place of the human view")
    .action(async (files: string[], flags: OutputFlags) => {
      const { reportCommand } = await import("./reports.js");
      reportCommand(files, flags);
    });
}

function copyOptions(from: Command, to: Command, names: string[]): void {
  for (const option of from.options) if (names.includes(option.name())) to.addOption(option);
}

async function readConfigFile(_: Command, command: Command): Promise<void> {
  if (!command.options.some(({ long }) => long === "--config")) return;
  const { config = findConfig() } = command.optsWithGlobals<{ config?: string | false }>();
  if (config === undefined || config === false) return;
  const { applyConfig } = await import("./config/apply.js");
  applyConfig(command, config);
}

/**
 * Options before a command would go to the suite, and so have no effect. Only --debug and
 * --no-config may stand there.
 */
function refuseOptionsBefore(program: Command, subcommand: Command): void {
  const early = program.options.find((option) => {
    const name = option.attributeName();
    const isNoConfig = name === "config" && program.getOptionValue(name) === false;
    return name !== "debug" && !isNoConfig && program.getOptionValueSource(name) === "cli";
  });
  if (early) {
    program.error(`put ${early.long ?? "options"} after the command "${subcommand.name()}"`);
  }
}

function inOneLine(complaint: string): string {
  if (complaint.startsWith("error: too many arguments. Expected 0")) {
    return 'unknown command or stray word; quote the whole target, as in --target "python agent.py", or see --help';
  }
  return complaint
    .replace(/^error: /, "")
    .trim()
    .replaceAll("\n", " ");
}
