// Targets must start as they do for users. tap would load its hooks into every Node process, tripling each launch.
import processOnSpawn from "process-on-spawn";

processOnSpawn.removeAllListeners();
delete process.env.NODE_OPTIONS;

/** For npm, which may need the certificates that are dropped below. */
export const userEnvironment = { ...process.env };
// Where it is set, this variable doubles the time that Node takes to start.
delete process.env.NODE_EXTRA_CA_CERTS;
