// planted-runtime.mjs FAULT [the example runtime's arguments]
let wrappers = {};
globalThis.wrappable =
  (key, original) =>
  (...args) =>
    wrappers[key] ? wrappers[key](original, ...args) : original(...args);

const [name] = process.argv.splice(2, 1);
const { ALL } = await import("./index.js");
wrappers = ALL.find((fault) => fault.name === name)?.wrappers ?? {};
wrappers.setUp?.();
await import("../../../examples/runtime/main.js");
