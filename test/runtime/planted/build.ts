import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build, transform } from "esbuild";
import { shellWord } from "../../../src/system/shell-word.js";
import { inRoot } from "../../support/paths.js";
import { ALL } from "./index.js";

/** Bundles the example runtime so that each of its functions can be wrapped. Returns the command for a fault, or for none. */
export async function plantedRuntimes(folder) {
  const outfile = join(folder, "planted-runtime.cjs");
  const wrappable = new Set(["setUp"]);
  const load = async ({ path }) => {
    const { code } = await transform(readFileSync(path));
    const lines = [...code.matchAll(/^(?:export )?(?:async )?function\*? (\w+)/gm)].map(([, name]) => {
      const key = `${basename(path, ".js")}.${name}`;
      wrappable.add(key);
      return `${name} = globalThis.wrappable("${key}", ${name});`;
    });
    return { contents: `${lines.join("\n")}\n${code}` };
  };
  await build({
    entryPoints: [inRoot("dist/test/runtime/planted/main.js")],
    plugins: [{ name: "wrappable", setup: (bundler) => bundler.onLoad({ filter: /examples\/runtime\// }, load) }],
    outfile,
    bundle: true,
    platform: "node",
    // Node starts CommonJS fastest, and the tests start this a thousand times.
    format: "cjs",
    minifyWhitespace: true,
    logLevel: "silent",
  });
  return (name = "") => {
    const fault = ALL.find((each) => each.name === name);
    if (name && !fault) throw new Error(`No planted runtime ${name}`);
    const lost = Object.keys(fault?.wrappers ?? {}).find((key) => !wrappable.has(key));
    if (lost) throw new Error(`The example runtime has no function ${lost}`);
    return [process.execPath, outfile, name].map(shellWord).join(" ");
  };
}
