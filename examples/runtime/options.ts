import { parseArgs } from "node:util";

export interface Limits {
  timeoutSeconds: number;
  maxDurationSeconds: number | null;
}

interface Options {
  manifestPath: string;
  reportPath?: string;
  auditPath?: string;
  limits: Limits;
}

const DEFAULT_TIMEOUT_SECONDS = 30;
/** A longer timer would fire at once. */
const MAX_SECONDS = 2_147_483;

export function readOptions(): Options {
  const { values } = parseArgs({
    options: {
      manifest: { type: "string" },
      "json-out": { type: "string" },
      "audit-out": { type: "string" },
      timeout: { type: "string" },
      "max-duration": { type: "string" },
    },
  });
  if (values.manifest === undefined) throw new Error("--manifest is required");
  const timeout = values.timeout ?? process.env.ECP_RPC_TIMEOUT;
  const maxDuration = values["max-duration"] ?? process.env.ECP_MAX_DURATION;
  return {
    manifestPath: values.manifest,
    reportPath: values["json-out"],
    auditPath: values["audit-out"],
    limits: {
      timeoutSeconds: timeout
        ? seconds("--timeout or ECP_RPC_TIMEOUT", timeout)
        : DEFAULT_TIMEOUT_SECONDS,
      maxDurationSeconds: maxDuration
        ? seconds("--max-duration or ECP_MAX_DURATION", maxDuration)
        : null,
    },
  };
}

function seconds(name: string, text: string): number {
  const value = Number(text);
  if (value > 0 && value <= MAX_SECONDS) return value;
  throw new Error(
    `${name} must be a number of seconds above 0 and up to ${MAX_SECONDS}, not ${JSON.stringify(text)}`,
  );
}
