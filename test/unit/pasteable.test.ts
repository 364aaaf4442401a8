import { execFileSync } from "node:child_process";
import fc from "fast-check";
import t from "tap";
import { pasteable } from "../../src/report/pasteable.js";
import { withoutCiCommands, visible } from "../../src/report/text.js";
import { shellWord } from "../../src/system/shell-word.js";

const unit = fc.constantFrom(
  ..."\n\r\t\x01\x1b\x7f\x85\u00a0\u2028\u202e\ufeff '\"\\$`%!x7é😀",
  "##[",
  "###vso[",
  "::",
);
const words = fc.sample(fc.string({ unit }), { seed: 1, numRuns: 100 });
const line = pasteable(`printf '%s\\0' ${words.map(shellWord).join(" ")}`);

t.test("no format changes a pasteable command", async (t) => {
  t.equal(withoutCiCommands(visible(line)), line);
  t.equal(
    pasteable("run --target 'my agent'"),
    "run --target 'my agent'",
    "and an ordinary one stays as it is",
  );
});

t.test("a shell gets the same words from it", async (t) => {
  for (const shell of ["sh", "bash"])
    t.same(
      execFileSync(shell, ["-c", line], { encoding: "utf8" }).split("\0"),
      [...words, ""],
      shell,
    );
});
