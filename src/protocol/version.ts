export const CURRENT_VERSION = "1.0";
/** What a peer speaks if it names no version. */
export const LEGACY_VERSION = "0.1";

export interface Version {
  major: number;
  minor: number;
}

export function parseVersion(text: unknown): Version | undefined {
  const match = typeof text === "string" ? /^(0|[1-9]\d*)\.(0|[1-9]\d*)$/.exec(text) : null;
  return match ? { major: Number(match[1]), minor: Number(match[2]) } : undefined;
}
