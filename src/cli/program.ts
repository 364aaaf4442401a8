import type { Command } from "commander";
import type { Report } from "../report/schema.js";
import { TOOL_NAME, TOOL_VERSION } from "../system/package.js";
import type { CallFlags } from "./call.js";
import type { FaultAgentFlags } from "./fault-agent.js";
import { printError } from "./print.js";
import type { ProxyFlags } from "./proxy.js";
import { addRunFlags, numeric, type OutputFlags, repeated, type RunFlags } from "./run-flags.js";
import { DiscreetCommand } from "./unknown-option.js";

const EXAMPLES = `
Examples:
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

/** The options of a run that concern no target. */
const FOR_ANALYZE =
  "role require only skip baseline update-baseline max-failures out label json tap json-out";

const FOR_CALL = "target start header header-env cwd env timeout rate-limit verbose";

/** Each command loads its code only when it runs, which keeps the others quick. */
export function createProgram(exitWith: (code: number) => void): Command {
  const run = async (mode: Report["mode"], flags: RunFlags, paths?: string[]) =>
    exitWith(await (await import("./run.js")).runCommand(mode, flags, paths));
  const checks = () => import("./checks.js");
  const reports = () => import("./reports.js");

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
    .hook("preSubcommand", (_, subcommand) => {
      const given = program.options.filter(
        (option) => program.getOptionValueSource(option.attributeName()) === "cli",
      );
      const early = given.find(({ long }) => long !== "--debug");
      if (early)
        program.error(`put ${early.long ?? "options"} after the command "${subcommand.name()}"`);
    })
    .action((flags: RunFlags) => run("suite", flags));

  const call = program
    .command("call")
    .description("send an agent your own inputs, and show its replies and any rule they break")
    .argument("[input...]", "each is sent as a step; with none, each line of stdin is")
    .option("--raw <text>", "send this as a whole message, after the inputs; repeatable", repeated)
    .option("--manifest <file>", "take the target from this ECP manifest")
    .option(
      "--require <tier>",
      "the highest tier whose rules decide the exit code (default: strict)",
    )
    .action(async (inputs: string[], flags: CallFlags) =>
      exitWith(await (await import("./call.js")).callCommand(inputs, flags)),
    );
  for (const option of program.options)
    if (FOR_CALL.split(" ").includes(option.name())) call.addOption(option);

  addRunFlags(program.command("fuzz").description("play generated cases, and shrink what fails"))
    .option("--time <seconds>", "how long to go on (default: 30, unless --runs is given)", numeric)
    .option(
      "--stubbed",
      "the agent's model and tools are stand-ins: no cap on steps, and inputs may be altered",
    )
    .action((flags: RunFlags) => run("fuzz", flags));

  addRunFlags(
    program.command("replay").description("play saved cases; exit 1 while one still fails"),
  )
    .argument("<case...>", "case files, or folders of them")
    .action((paths: string[], flags: RunFlags) => run("replay", flags, paths));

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
    .action(async (flags: ProxyFlags) => (await import("./proxy.js")).proxyCommand(flags));

  const analyze = program
    .command("analyze")
    .description("judge what the proxy recorded")
    .argument("<dir>", "a folder of recordings, or one of them")
    .action((path: string, flags: RunFlags) => run("analyze", flags, [path]));
  for (const option of program.options)
    if (FOR_ANALYZE.split(" ").includes(option.name())) analyze.addOption(option);

  program
    .command("list")
    .description("list the checks")
    .option("--role <role>", "only those for agent or runtime")
    .option("--json", "print them as JSON")
    .action(async (flags: { role?: string; json?: boolean }) =>
      (await checks()).listCommand(flags),
    );

  program
    .command("explain")
    .description("show a check's rule, its source and its fix")
    .argument("<check-id>")
    .action(async (id: string) => (await checks()).explainCommand(id));

  program
    .command("fault-agent")
    .description("run an agent with one fault, for your own tests")
    .argument("[fault]", "a name from --list; without one, the agent is healthy")
    .option("--http", "serve HTTP on 127.0.0.1, and print the URL")
    .option("--port <n>", "the port for --http (default: a free one)", numeric)
    .option("--list", "list the faults")
    .option("--json", "with --list, print them as JSON")
    .action(async (name: string | undefined, flags: FaultAgentFlags) =>
      exitWith(await (await import("./fault-agent.js")).faultAgentCommand(name, flags)),
    );

  program
    .command("validate")
    .description("check ECP manifests, reports and audit records")
    .argument("<file...>")
    .action(async (files: string[]) =>
      exitWith((await import("./validate.js")).validateCommand(files)),
    );

  program
    .command("diff")
    .description("compare two reports; exit 1 on a regression")
    .argument("<old.json>")
    .argument("<new.json>")
    .option("--json", "print the changes as JSON")
    .action(async (older: string, newer: string, flags: { json?: boolean }) =>
      exitWith((await reports()).diffCommand(older, newer, flags)),
    );

  program
    .command("report")
    .description("render a saved report again; several make a matrix")
    .argument("<report.json...>")
    .option("--out <dir>", "the folder to write to", "ecp-reports")
    .option("--json", "print the JSON report in place of the human view")
    .option("--tap", "print TAP in place of the human view")
    .action(async (files: string[], flags: OutputFlags) =>
      (await reports()).reportCommand(files, flags),
    );

  for (const command of [program, ...program.commands])
    command.option("--debug", "show the stack trace of this tool's own errors");
  return program;
}

function inOneLine(complaint: string): string {
  return complaint
    .replace(
      /^error: too many arguments\. Expected 0.*/s,
      'unknown command or stray word; quote the whole target, as in --target "python agent.py", or see --help',
    )
    .replace(/^error: /, "")
    .trim()
    .replaceAll("\n", " ");
}
