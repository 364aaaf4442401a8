import { writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { readWritten } from "../../src/runtime/launch/written.js";
import { scratch } from "../support/paths.js";

t.test("a report with Python's numbers is read, and its texts stay as they are", async (t) => {
  const folder = scratch(t);
  const file = join(folder, "report.json");
  writeFileSync(file, String.raw`{"name": "say \" a: NaN, b", "scores": [-Infinity, NaN]}`);
  t.strictSame(readWritten(file, folder), {
    value: { name: 'say " a: NaN, b', scores: [null, null] },
    flaw: "has -Infinity in it",
  });
});
