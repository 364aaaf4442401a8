export const ROLES = ["agent", "runtime"] as const;
export type Role = (typeof ROLES)[number];

export const TRANSPORTS = ["stdio", "http"] as const;
export type Transport = (typeof TRANSPORTS)[number];
