import { Command } from "commander";

declare module "commander" {
  interface Command {
    /** Fails, and suggests the options that are spelled much like this one. */
    unknownOption(flag: string): void;
  }
}

/**
 * A command whose complaint about an unknown option never repeats the value, which may be a secret.
 */
export class DiscreetCommand extends Command {
  override createCommand(name?: string): Command {
    return new DiscreetCommand(name);
  }

  override unknownOption(given: string): void {
    const flag = /^--[\w-]*/.exec(given)?.[0] ?? given.slice(0, 2);
    if (hasOption(this, flag)) {
      this.error(
        `unknown option '${flag}' (Give it with no value, or put a space before the value)`,
      );
    }
    const root = this.parent ?? this;
    const owners = [root, ...root.commands].filter((command) => hasOption(command, flag));
    const names = owners.map((owner) => owner.name()).join(", ");
    if (owners.length > 0) this.error(`unknown option '${flag}' (It is an option of: ${names})`);
    super.unknownOption(flag);
  }
}

function hasOption({ options }: Command, flag: string): boolean {
  return options.some(({ long }) => long === flag);
}
