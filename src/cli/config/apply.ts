import { dirname } from "node:path";
import type { Command } from "commander";
import { printError } from "../print.js";
import { combine, discardedWithTarget } from "./combine.js";
import { readConfig } from "./read.js";
import { keyOf } from "./schema.js";

/** Gives the command the options of a config file. */
export function applyConfig(command: Command, path: string): void {
  const given = Object.entries(command.opts()).filter(
    ([name]) => command.getOptionValueSource(name) === "cli",
  );
  const sources = {
    command: command.name(),
    flags: Object.fromEntries(given),
    file: readConfig(path),
    folder: dirname(path),
  };
  const discarded = discardedWithTarget(sources).map(keyOf);
  let notice = `read options from ${path}`;
  if (discarded.length > 0) {
    notice += `, except ${discarded.join(", ")}, since this run has another target`;
  }
  printError(notice);

  const ownNames = command.options.map((option) => option.attributeName());
  for (const [name, value] of Object.entries(combine(sources))) {
    if (ownNames.includes(name)) command.setOptionValueWithSource(name, value, "config");
  }
}
