// The options that say how to reach a target. The proxy needs them too, so they load no package.
import { validateHeaderName, validateHeaderValue } from "node:http";
import type { Role } from "../protocol/ecp.js";
import { UsageError } from "../system/errors.js";
import type { RunOptions } from "./options.js";

export function isUrl(target: string): boolean {
  return /^https?:\/\//i.test(target);
}

function refuse(why: string): never {
  throw new UsageError(why);
}

export function checkTarget(
  role: Role,
  target: string,
  start: string | undefined,
  hasHeaders: boolean,
): void {
  const isHttp = isUrl(target);
  const isStarted = start !== undefined;
  if (target === "" && !isStarted) {
    refuse("--target is missing: give the command that starts the target, or an agent's URL");
  }
  if (/^\w+:\/\//.test(target) && !isHttp) {
    refuse("--target: a URL must begin with http:// or https://");
  }
  if (isHttp && !URL.canParse(target.replaceAll("{port}", "1"))) {
    refuse("--target is not a valid URL");
  }
  if (/^(localhost|[\d.]+):\d+(\/\S*)?$/.test(target)) {
    refuse("--target: put http:// in front of a URL");
  }
  if (role === "runtime" && isHttp) refuse("--target: a runtime is a command, not a URL");
  if (role === "runtime" && isStarted) refuse("--start is for HTTP agents, not for runtimes");
  if (isStarted && target !== "" && !isHttp) {
    refuse("--start is for HTTP agents, so --target must be a URL");
  }
  if (!isStarted && isHttp && target.includes("{port}")) refuse("--target: {port} needs --start");
  if (hasHeaders && !isStarted && !isHttp) {
    refuse("--header is for HTTP agents, and the target is a command");
  }
}

export function headersOf({ headers, headerEnv = {} }: RunOptions): Record<string, string> {
  const all = { ...headers };
  for (const [name, variable] of Object.entries(headerEnv)) {
    const value = process.env[variable];
    // What stands in place of the variable's name may be the secret itself, so it is not repeated.
    if (!value) {
      refuse(`--header-env: the environment variable named for ${name} is not set, or is empty`);
    }
    all[name] = value.trim();
  }
  for (const [name, value] of Object.entries(all)) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      refuse("--header: a name or a value has a character that HTTP does not allow");
    }
    if (/^(content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/i.test(name)) {
      refuse(`--header: ${name} is set by the HTTP client, and cannot be given`);
    }
  }
  return all;
}
