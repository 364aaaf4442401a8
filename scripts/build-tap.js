// tap drops the plugins that .taprc excludes on its first run, but that run still starts each test with their loaders.
import { execFileSync } from "node:child_process";
import t from "tap";

if (t.pluginSignature.includes("@tapjs/typescript")) execFileSync("npx", ["tap", "build"]);
