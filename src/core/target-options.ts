// The options that say how to reach a target. The proxy needs them too, so they load no package.
import { validateHeaderName, validateHeaderValue } from "node:http";
import type { Role } from "../protocol/roles.js";
import { UsageError } from "../system/errors.js";
import type { RunOptions } from "./options.js";

export function isUrl(target: string): boolean {
  return /^https?:\/\//i.test(target);
}

export function checkTarget(role: Role, target: string, start: string | undefined, hasHeaders: boolean): void {
  const refuse = (wrong: boolean, why: string) => {
    if (wrong) throw new UsageError(why);
  };
  refuse(
    target === "" && start === undefined,
    "--target is missing: give the command that starts the target, or an agent's URL",
  );
  refuse(/^\w+:\/\//.test(target) && !isUrl(target), "--target: a URL must begin with http:// or https://");
  refuse(isUrl(target) && !URL.canParse(target.replaceAll("{port}", "1")), "--target is not a valid URL");
  refuse(/^(localhost|[\d.]+):\d+(\/\S*)?$/.test(target), "--target: put http:// in front of a URL");
  refuse(role === "runtime" && isUrl(target), "--target: a runtime is a command, not a URL");
  refuse(role === "runtime" && start !== undefined, "--start is for HTTP agents, not for runtimes");
  refuse(
    start !== undefined && target !== "" && !isUrl(target),
    "--start is for HTTP agents, so --target must be a URL",
  );
  refuse(start === undefined && isUrl(target) && target.includes("{port}"), "--target: {port} needs --start");
  refuse(
    hasHeaders && start === undefined && !isUrl(target),
    "--header is for HTTP agents, and the target is a command",
  );
}

export function headersOf({ headers, headerEnv = {} }: RunOptions): Record<string, string> {
  const all = { ...headers };
  for (const [name, variable] of Object.entries(headerEnv)) {
    const value = process.env[variable];
    // What stands in place of the variable's name may be the secret itself, so it is not repeated.
    if (!value)
      throw new UsageError(`--header-env: the environment variable named for ${name} is not set, or is empty`);
    all[name] = value.trim();
  }
  for (const [name, value] of Object.entries(all)) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw new UsageError("--header: a name or a value has a character that HTTP does not allow");
    }
    if (/^(content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/i.test(name)) {
      throw new UsageError(`--header: ${name} is set by the HTTP client, and cannot be given`);
    }
  }
  return all;
}
