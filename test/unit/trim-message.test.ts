import { isUtf8 } from "node:buffer";
import fc from "fast-check";
import t from "tap";
import { trimMessage } from "../../src/protocol/trim-message.js";
import { parseJson } from "../../src/protocol/json.js";

const long = (unit) => unit.repeat(Math.ceil(120_000 / unit.length));
const isJson = (bytes) => isUtf8(bytes) && parseJson(bytes.toString()) !== undefined;

t.test("a large reply keeps its shape, its id and the start of its text", async (t) => {
  const reply = {
    result: { logs: long("é\n,"), status: "done", tool_calls: [{ name: "a" }] },
    id: long("i"),
  };
  const { result, id } = JSON.parse(trimMessage(Buffer.from(JSON.stringify(reply))).toString());
  t.ok(id === reply.id && result.logs.length < 20_000);
  t.match(result, { ...reply.result, logs: /^(é\n,){1000}[^]*more bytes\]$/ });
});

t.test("many strings of middling length are cut too", async (t) => {
  t.ok(
    trimMessage(Buffer.from(JSON.stringify(Array(400).fill("x".repeat(10_000))))).length < 200_000,
  );
});

t.test("a reply may have a million values, and keeps all that a rule reads", async (t) => {
  const calls = [
    { name: "embed", arguments: { vector: Array(1_000_000).fill(1), k: 2 } },
    ...Array(20).fill({ name: 7 }),
  ];
  const reply = { result: { tool_calls: calls, status: "done" }, id: 1 };
  const batch = JSON.parse(
    trimMessage(Buffer.from(JSON.stringify([reply, ...Array(20).fill({ id: 2 })]))).toString(),
  );
  const { vector } = batch[0].result.tool_calls[0].arguments;
  t.ok(vector.length <= 50_000);
  t.match(vector.at(-1), /more bytes/);
  calls[0].arguments.vector = 0;
  batch[0].result.tool_calls[0].arguments.vector = 0;
  t.strictSame(batch, [reply, ...Array(20).fill({ id: 2 })]);
});

t.test("too many values are refused, whatever their type", async (t) => {
  for (const unit of ["[", "0,", "{},"])
    t.equal(trimMessage(Buffer.from(`[${unit.repeat(1_100_000)}0]`)), undefined);
});

t.test("a flaw in the part of an array that would be cut is kept", async (t) => {
  for (const end of ["0", "NaN", "", "[0}", '"\xff"', '"]"', "0 0", `"${"x".repeat(200)}"`]) {
    const bytes = Buffer.from(`{"a":[${"0,".repeat(60_000)}${end}]}`, "latin1");
    t.equal(isJson(trimMessage(bytes)), isJson(bytes), end.slice(0, 5));
  }
});

t.test("a message is valid JSON afterwards exactly if it was before", async (t) => {
  const unit = fc.constantFrom("a", "é", "世", "😀", "\\n", "\\\\", '\\"', "\\u00e9");
  const end = fc.constantFrom("", "\n", "\\x", "\\u12", "\\", "\xff");
  const keepsValidity = fc.property(fc.array(unit, { minLength: 1 }), end, (units, last) => {
    const bytes = Buffer.concat([
      Buffer.from(`{"a":"${long(units.join(""))}`),
      Buffer.from(`${last}"}`, "latin1"),
    ]);
    return isJson(trimMessage(bytes)) === isJson(bytes);
  });
  t.doesNotThrow(() => fc.assert(keepsValidity, { seed: 1, numRuns: 40 }));
});

t.test("a tool's arguments may be one large object", async (t) => {
  const scores = Object.fromEntries(Array.from({ length: 100_000 }, (_, at) => [`k${at}`, at]));
  const reply = {
    result: { tool_calls: [{ arguments: scores, name: "rank" }], status: "done" },
    id: 1,
  };
  const { result, id } = JSON.parse(trimMessage(Buffer.from(JSON.stringify(reply))).toString());
  t.ok(Object.keys(result.tool_calls[0].arguments).length <= 50_000);
  t.same([result.tool_calls[0].name, result.status, id], ["rank", "done", 1]);
});
