// planted-runtime.cjs FAULT[+FAULT…] [the example runtime's arguments]
import { setFlagsFromString } from "node:v8";

// Optimising undici's WebAssembly parser would double the cost of a launch over HTTP.
setFlagsFromString("--liftoff-only");

let faults = [];
const wrappersOf = (key) => faults.flatMap(({ wrappers }) => wrappers[key] ?? []);

globalThis.wrappable =
  (key, original) =>
  (...args) => {
    let wrapped = original;
    for (const wrapper of wrappersOf(key)) wrapped = wrapper.bind(undefined, wrapped);
    return wrapped(...args);
  };

const names = process.argv.splice(2, 1)[0].split("+");
void import("./index.js").then(({ ALL }) => {
  faults = ALL.filter(({ name }) => names.includes(name));
  for (const setUp of wrappersOf("setUp")) setUp();
  return import("../../../examples/runtime/main.js");
});
