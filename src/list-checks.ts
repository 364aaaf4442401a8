import type { CheckInfo } from "./engine/check.js";
import { checksOf } from "./engine/roles.js";
import { type Role, ROLES } from "./protocol/tiers.js";

export interface ListedCheck extends CheckInfo {
  role: Role;
}

/** The checks of one role, or of both. */
export async function listChecks(role?: Role): Promise<ListedCheck[]> {
  const listed = (role ? [role] : ROLES).map(async (role) =>
    (await checksOf(role)).map(({ id, tier, transport, method, rule, fix }) => ({
      id,
      role,
      tier,
      transport,
      method,
      rule,
      fix,
    })),
  );
  return (await Promise.all(listed)).flat();
}
