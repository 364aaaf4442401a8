import { TOOL_NAME } from "../system/package.js";

/** What the user types to run this copy of the tool, for the commands that a report prints. */
export const OWN_COMMAND = takeFromLauncher() ?? commandUnderNpm();

/**
 * The Python launcher says how it was started. The variable is removed, so that no target inherits
 * it.
 */
function takeFromLauncher(): string | undefined {
  const command = process.env.ECP_CONFORMANCE_COMMAND;
  delete process.env.ECP_CONFORMANCE_COMMAND;
  return command;
}

/** A copy in a project's node_modules is on the PATH only under npm. */
function commandUnderNpm(): string {
  return process.argv[1]?.includes("/node_modules/.bin/") ? `npx ${TOOL_NAME}` : TOOL_NAME;
}
