import { existsSync } from "node:fs";

const NAMES = ["ecp-conformance.yaml", "ecp-conformance.yml"];

/** The config file of the current folder, if it has one. */
export function findConfig(): string | undefined {
  return NAMES.find((name) => existsSync(name));
}
