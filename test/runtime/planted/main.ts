// planted-runtime.cjs FAULT [the example runtime's arguments]
import { setFlagsFromString } from "node:v8";

// Optimising undici's WebAssembly parser would double the cost of a launch over HTTP.
setFlagsFromString("--liftoff-only");

let wrappers = {};
globalThis.wrappable =
  (key, original) =>
  (...args) =>
    wrappers[key] ? wrappers[key](original, ...args) : original(...args);

const [name] = process.argv.splice(2, 1);
void import("./index.js").then(({ ALL }) => {
  wrappers = ALL.find((fault) => fault.name === name)?.wrappers ?? {};
  wrappers.setUp?.();
  return import("../../../examples/runtime/main.js");
});
