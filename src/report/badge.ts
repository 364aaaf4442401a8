import { makeBadge } from "badge-maker";
import { parseVersion } from "../protocol/ecp.js";
import { printableJson } from "./json.js";
import type { Report } from "./schema.js";
import { gradeWord } from "./summary.js";

const COLOURS = {
  hardened: "brightgreen",
  strict: "green",
  core: "yellow",
  none: "red",
  incomplete: "lightgrey",
  "not graded": "lightgrey",
};

function badgeOf(report: Report) {
  // The version is the target's own word, and must not put other words on its badge.
  const version = parseVersion(report.protocol_version) && report.protocol_version;
  const message = gradeWord(report);
  return { label: ["ECP", version, report.role].filter(Boolean).join(" "), message, color: COLOURS[message] };
}

export function renderBadge(report: Report): string {
  return `${makeBadge(badgeOf(report))}\n`;
}

/** The endpoint format of shields.io. */
export function renderBadgeJson(report: Report): string {
  return `${printableJson({ schemaVersion: 1, ...badgeOf(report) }, 2)}\n`;
}
