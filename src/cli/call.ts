import { checkOptionValues } from "../core/option-schema.js";
import { isUrl } from "../core/target-options.js";
import { toTargetSettings } from "../core/target-settings.js";
import { UsageError } from "../system/errors.js";
import { requestsFromStdin } from "./call-requests.js";
import { CallRun } from "./call-run.js";
import { interruptibly } from "./interruption.js";
import { type RunFlags, toOptions } from "./run-flags.js";

export interface CallFlags extends RunFlags {
  raw?: string[];
}

export async function callCommand(inputs: string[], flags: CallFlags): Promise<number> {
  const options = toOptions(flags);
  checkOptionValues(options);
  const settings = toTargetSettings(options, await targetIn(options.manifest));
  const raw = flags.raw ?? [];
  const isStdio = settings.start === undefined && !isUrl(settings.target);
  if (isStdio && raw.some((text) => text.includes("\n"))) {
    throw new UsageError("--raw: on stdio a message is one line, and this has a line break");
  }
  const given = [
    ...inputs.map((text) => ({ kind: "step", text }) as const),
    ...raw.map((text) => ({ kind: "raw", text }) as const),
  ];
  const isPrompt = given.length === 0 && process.stdin.isTTY && process.stdout.isTTY;
  return interruptibly((signal) => {
    const requests = given.length > 0 ? given : requestsFromStdin(isPrompt, signal);
    return new CallRun(settings, signal, isPrompt).serve(requests);
  });
}

async function targetIn(manifestFile: string | undefined): Promise<string | undefined> {
  if (manifestFile === undefined) return undefined;
  const { readManifest } = await import("../validate/index.js");
  return readManifest(manifestFile).target;
}
