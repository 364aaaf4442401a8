// tap drops the plugins that .taprc excludes on its first run, but that run still starts each test with their loaders.
import { execFileSync } from "node:child_process";

// Loading tap starts a test's timer, and on a busy machine the build outlasts it.
process.env.TAP_TIMEOUT = "600";
const { default: t } = await import("tap");

if (t.pluginSignature.includes("@tapjs/typescript")) execFileSync("npx", ["tap", "build"]);
