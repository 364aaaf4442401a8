import { parseVersion } from "../protocol/ecp.js";
import type { Report } from "./schema.js";
import { gradeWord } from "./summary.js";

const COLOURS: Record<string, string> = {
  hardened: "brightgreen",
  strict: "green",
  core: "yellow",
  none: "red",
};

/** Also the members of the endpoint format of shields.io. */
export function badgeOf(report: Report) {
  // The version is the target's own word, and must not put other words on its badge.
  const version = parseVersion(report.protocol_version) && report.protocol_version;
  const message = gradeWord(report);
  const label = ["ECP", version, report.role].filter(Boolean).join(" ");
  return { label, message, color: COLOURS[message] ?? "lightgrey" };
}
