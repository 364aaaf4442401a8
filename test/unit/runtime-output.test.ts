import { writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { readWritten } from "../../src/runtime/launch/written.js";
import { warningsIn } from "../../src/runtime/record/warnings.js";
import { scratch } from "../support/paths.js";

function read(t, text) {
  const folder = scratch(t);
  writeFileSync(join(folder, "report.json"), text);
  return readWritten(join(folder, "report.json"), folder);
}

t.test("a report is read without its long strings, and otherwise as it is", async (t) => {
  const short = { 'a  "b"': ["c:\\", '\\"  ,[{', "é日😀"], n: 1 };
  for (const unit of ["x", "\\", '"', "日"]) {
    const { value, flaw } = read(t, JSON.stringify({ long: unit.repeat(100_001), short }, null, 4));
    t.strictSame({ value, flaw }, { value: { long: "(a long text)", short }, flaw: undefined });
  }
});

t.test("a report with NaN is read, and its texts stay as they are", async (t) => {
  const text = 'a: NaN, "b": -Infinity} \\';
  t.strictSame(read(t, `{"text":${JSON.stringify(text)},"n":[-Infinity, NaN]}`), {
    value: { text, n: [null, null] },
    flaw: "has -Infinity in it",
  });
});

t.test("a report that is too much even so is refused, with the limit", async (t) => {
  t.match(
    read(t, JSON.stringify({ a: Array(300_000).fill(0) })).problem,
    /more than 300000 values/,
  );
  t.match(
    read(t, JSON.stringify({ a: Array(500).fill("x".repeat(19_000)) })).problem,
    /over 8 MiB/,
  );
  t.match(read(t, `{"a":"${"x".repeat(30_000)}`).problem, /cut short/);
});

t.test(
  "a warning is a line that the control run lacks, whatever its times and numbers",
  async (t) => {
    const earlier = { output: "10:00:01 run 3fa85f64-5717 took 9ms\r\nprotocol_version: 1.0\n" };
    const usual = "10:00:02  run 9b1deb4d-3b7d took 1.2s\r\nprotocol_version: 0.1\n";
    t.strictSame(warningsIn({ earlier, output: usual }), []);
    t.strictSame(warningsIn({ earlier, output: `${usual}old agent 1\nold agent 2` }), [
      ["old agent #", 2],
    ]);
  },
);
