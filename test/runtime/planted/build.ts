import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build, transform } from "esbuild";
import { shellWord } from "../../../src/system/shell-word.js";
import { inRoot } from "../../support/paths.js";
import { ALL } from "./index.js";

/** Compiling is a quarter of each start, so it is done once. */
const STARTER = `const { readFileSync } = require("node:fs");
const filename = __dirname + "/bundle.cjs";
const options = { filename, cachedData: readFileSync(filename + ".cache") };
new (require("node:vm").Script)(readFileSync(filename, "utf8"), options).runInThisContext()(require);
`;

function bytecodeOf(source) {
  setFlagsFromString("--no-lazy");
  const script = new Script(source);
  // A process takes only a cache that was written under its own flags.
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

/**
 * Bundles the example runtime so that each of its functions can be wrapped. Returns a function from
 * the names of faults, or none, to a command.
 */
export async function plantedRuntimes(folder) {
  const bundle = join(folder, "bundle.cjs");
  const outfile = join(folder, "planted-runtime.cjs");
  const wrappable = new Set(["setUp"]);
  const load = async ({ path }) => {
    const { code } = await transform(readFileSync(path));
    const lines = [...code.matchAll(/^(?:export )?(?:async )?function\*? (\w+)/gm)].map(
      ([, name]) => {
        const key = `${basename(path, ".js")}.${name}`;
        wrappable.add(key);
        return `${name} = globalThis.wrappable("${key}", ${name});`;
      },
    );
    return { contents: `${lines.join("\n")}\n${code}` };
  };
  await build({
    entryPoints: [inRoot("dist/test/runtime/planted/main.js")],
    plugins: [
      {
        name: "wrappable",
        setup: (bundler) => bundler.onLoad({ filter: /examples\/runtime\// }, load),
      },
    ],
    outfile: bundle,
    banner: { js: "(function (require) {" },
    footer: { js: "})" },
    bundle: true,
    platform: "node",
    // Node starts CommonJS fastest, and the tests start this a thousand times.
    format: "cjs",
    minifyWhitespace: true,
    logLevel: "silent",
  });
  writeFileSync(`${bundle}.cache`, bytecodeOf(readFileSync(bundle, "utf8")));
  writeFileSync(outfile, STARTER);
  return (...names) => {
    for (const name of names) {
      const fault = ALL.find((each) => each.name === name);
      if (!fault) throw new Error(`No planted runtime ${name}`);
      const lost = Object.keys(fault.wrappers).find((key) => !wrappable.has(key));
      if (lost) throw new Error(`The example runtime has no function ${lost}`);
    }
    return [process.execPath, outfile, names.join("+")].map(shellWord).join(" ");
  };
}
