export const withStatus = (report, ...statuses) =>
  report.checks.filter(({ status }) => statuses.includes(status)).map(({ id }) => id);

/** The failed checks of a MUST. */
export const brokenMusts = (report) =>
  report.checks
    .filter(({ status, tier }) => status === "fail" && tier !== "hardened")
    .map(({ id }) => id);

export const checkIn = (report, id) => report.checks.find((check) => check.id === id);
