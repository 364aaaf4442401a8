export const TIERS = ["core", "strict", "hardened"] as const;
export type Tier = (typeof TIERS)[number];

export const rank = (tier: Tier): number => TIERS.indexOf(tier);
