// planted-runtime.cjs FAULT [the example runtime's arguments]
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
