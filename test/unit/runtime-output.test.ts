import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { readWritten } from "../../src/runtime/launch/written.js";
import { warningsIn } from "../../src/runtime/record/warnings.js";

const folder = mkdtempSync(join(tmpdir(), "ecp-test-"));
after(() => rmSync(folder, { recursive: true }));

function read(text) {
  writeFileSync(join(folder, "report.json"), text);
  return readWritten(join(folder, "report.json"), (each) => each);
}

test("a report is read without its long strings, and otherwise as it is", () => {
  const short = { 'a  "b"': ["c:\\", '\\"  ,[{', "é日😀"], n: 1 };
  for (const unit of ["x", "\\", '"', "日"]) {
    const { value, flaw } = read(JSON.stringify({ long: unit.repeat(100_001), short }, null, 4));
    assert.deepEqual({ value, flaw }, { value: { long: "(a long text)", short }, flaw: undefined });
  }
});

test("a report that is too much even so is refused, with the limit", () => {
  assert.match(read(JSON.stringify({ a: Array(300_000).fill(0) })).problem, /more than 300000 values/);
  assert.match(read(JSON.stringify({ a: Array(500).fill("x".repeat(19_000)) })).problem, /over 8 MiB/);
  assert.match(read(`{"a":"${"x".repeat(30_000)}`).problem, /cut short/);
});

test("a warning is a line that the control run lacks, whatever its times and numbers", () => {
  const earlier = { output: "10:00:01 run 3fa85f64-5717 took 9ms\r\nprotocol_version: 1.0\n" };
  const usual = "10:00:02  run 9b1deb4d-3b7d took 1.2s\r\nprotocol_version: 0.1\n";
  assert.deepEqual(warningsIn({ earlier, output: usual }), []);
  assert.deepEqual(warningsIn({ earlier, output: `${usual}old agent 1\nold agent 2` }), [["old agent #", 2]]);
});
