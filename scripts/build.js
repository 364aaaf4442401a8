// Builds the package, and then its tests and tools. It checks no types, which `npm run typecheck` does.
import { bundleTarget, transpile } from "./build-helpers.js";
import "./build-package.js";

await Promise.all([
  transpile(["test", "bench", "scripts"]),
  bundleTarget("test/agent/shop-agent.ts", "dist/test/agent/shop-agent.cjs"),
  bundleTarget("test/agent/chance-agent.ts", "dist/test/agent/chance-agent.cjs"),
  bundleTarget("test/agent/plumbing-agent.ts", "dist/test/agent/plumbing-agent.cjs"),
  bundleTarget("examples/agent/main.ts", "dist/test/example-agent.js"),
  bundleTarget("examples/runtime/main.ts", "dist/test/example-runtime.cjs"),
]);
