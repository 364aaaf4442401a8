import { Command } from "commander";

declare module "commander" {
  interface Command {
    /** Fails, and suggests the options that are spelled much like this one. */
    unknownOption(flag: string): void;
  }
}

/** What other tools call each option. The first row whose option the command has is the one suggested. */
const SYNONYMS: [option: string, words: string][] = [
  ["--time", "duration seconds secs fuzztime max-time max-total-time time-limit"],
  ["--max-duration", "duration time max-time time-limit deadline budget"],
  ["--target", "url endpoint command cmd agent host server upstream exec"],
  ["--role", "runtime mode side"],
  ["--start", "launch serve spawn"],
  ["--header", "auth authorization token bearer api-key cookie"],
  ["--cwd", "dir directory workdir chdir"],
  ["--env", "environment var setenv"],
  ["--input", "prompt message"],
  ["--manifest", "scenarios config"],
  ["--require", "tier level grade strict fail-on"],
  ["--only", "filter grep include check checks select match"],
  ["--skip", "exclude ignore disable"],
  ["--baseline", "expected-failures known-failures xfail"],
  ["--update-baseline", "update accept"],
  ["--repeat", "retries retry times"],
  ["--timeout", "wait rpc-timeout request-timeout"],
  ["--max-failures", "bail fail-fast maxfail exitfirst"],
  ["--rate-limit", "rps qps throttle"],
  ["--jobs", "workers parallel concurrency threads"],
  ["--runs", "iterations cases count examples max-examples num-runs"],
  ["--out", "output output-dir out-dir report report-dir html junit"],
  ["--record", "out output dir log save capture"],
  ["--inject", "fault faults chaos"],
  ["--label", "name title"],
  ["--json", "format reporter"],
  ["--http", "listen serve transport"],
  ["--debug", "verbose trace"],
];

/** A command that answers an unknown option with the one that was probably meant. */
export class SuggestingCommand extends Command {
  override createCommand(name?: string): Command {
    return new SuggestingCommand(name);
  }

  override unknownOption(given: string): void {
    // What follows the name may be a secret.
    const flag = /^--[\w-]*/.exec(given)?.[0] ?? given.slice(0, 2);
    const hint = hintFor(flag, this);
    if (hint === undefined) super.unknownOption(flag);
    else this.error(`unknown option '${flag}' (${hint})`);
  }
}

function hintFor(flag: string, command: Command): string | undefined {
  const options = optionsOf(command);
  if (options.includes(flag)) return "Give it with no value, or put a space before the value";
  const word = flag.slice(2).toLowerCase().replaceAll("_", "-");
  const [synonym] =
    SYNONYMS.find(
      ([option, words]) => options.includes(option) && words.split(" ").includes(word),
    ) ?? [];
  if (synonym) return `Did you mean ${synonym}?`;

  const root = command.parent ?? command;
  const owners = [root, ...root.commands].filter((other) => optionsOf(other).includes(flag));
  if (owners.length > 0)
    return `It is an option of: ${owners.map((owner) => owner.name()).join(", ")}`;

  const longer = word.length < 3 ? [] : options.filter((option) => option.includes(`-${word}`));
  return longer.length > 0 ? `Did you mean ${longer.join(" or ")}?` : undefined;
}

const optionsOf = ({ options }: Command) => options.flatMap(({ long }) => long ?? []);
