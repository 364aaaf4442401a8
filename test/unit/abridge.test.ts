import { isUtf8 } from "node:buffer";
import fc from "fast-check";
import t from "tap";
import { abridged } from "../../src/protocol/abridge.js";
import { parseJson } from "../../src/protocol/json.js";

const long = (unit) => unit.repeat(Math.ceil(120_000 / unit.length));
const isJson = (bytes) => isUtf8(bytes) && parseJson(bytes.toString()) !== undefined;

t.test("a large reply keeps its shape, its id and the start of its text", async (t) => {
  const reply = { result: { logs: long("é\n,"), status: "done", tool_calls: [{ name: "a" }] }, id: long("i") };
  const { result, id } = JSON.parse(abridged(Buffer.from(JSON.stringify(reply))).toString());
  t.ok(id === reply.id && result.logs.length < 20_000);
  t.match(result, { ...reply.result, logs: /^(é\n,){1000}[^]*more bytes\]$/ });
});

t.test("many strings of middling length are cut too", async (t) => {
  t.ok(abridged(Buffer.from(JSON.stringify(Array(400).fill("x".repeat(10_000))))).length < 200_000);
});

t.test("too many values are refused, whatever their type", async (t) => {
  for (const text of [long("[") + long("]"), `[${long("0,")}0]`]) t.equal(abridged(Buffer.from(text)), undefined);
});

t.test("a message is valid JSON afterwards exactly if it was before", async (t) => {
  const unit = fc.constantFrom("a", "é", "世", "😀", "\\n", "\\\\", '\\"', "\\u00e9");
  const end = fc.constantFrom("", "\n", "\\x", "\\u12", "\\", "\xff");
  const keepsValidity = fc.property(fc.array(unit, { minLength: 1 }), end, (units, last) => {
    const bytes = Buffer.concat([Buffer.from(`{"a":"${long(units.join(""))}`), Buffer.from(`${last}"}`, "latin1")]);
    return isJson(abridged(bytes)) === isJson(bytes);
  });
  t.doesNotThrow(() => fc.assert(keepsValidity, { seed: 1, numRuns: 40 }));
});
