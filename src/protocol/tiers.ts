export const TIERS = ["core", "strict", "hardened"] as const;
export type Tier = (typeof TIERS)[number];

export const ROLES = ["agent", "runtime"] as const;
export type Role = (typeof ROLES)[number];

export const TRANSPORTS = ["stdio", "http"] as const;
export type Transport = (typeof TRANSPORTS)[number];

export function rank(tier: Tier): number {
  return TIERS.indexOf(tier);
}
