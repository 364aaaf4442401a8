// The tests in examples/vectors/, run as a user would copy them.
import { symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import t from "tap";
import { needs } from "../report/needs.js";
import { inRoot, scratch } from "../support/paths.js";
import { read } from "./read.js";

const env = { PATH: [process.env.PATH, inRoot("node_modules/.cache/go/bin")].join(delimiter) };
const isThere = async (program, word) =>
  !(await execa(program, [word], { env, reject: false })).failed;
const example = (name) => read(`examples/vectors/${name}`);

/**
 * Runs the command beside the vectors and these files, after planting each fault in the subject.
 */
function runner(t, [program, ...words], subject, files) {
  const cwd = scratch(t);
  symlinkSync(inRoot("vectors"), join(cwd, "vectors"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return (...faults) => {
    const source = faults.reduce(
      (text, [right, wrong]) => text.replace(right, wrong),
      read(`test/vectors/subjects/${subject}`),
    );
    writeFileSync(join(cwd, subject), source);
    return execa(program, words, { cwd, env, reject: false, all: true });
  };
}

t.test(
  "the Go example",
  needs(await isThere("go", "version"), "it needs Go 1.21 or later"),
  async (t) => {
    const files = {
      "go.mod": "module ecp\n\ngo 1.21\n",
      "vectors_test.go": example("vectors_test.go"),
    };
    const run = runner(t, ["go", "test", "-trimpath"], "runtime.go", files);
    t.match(await run(), { exitCode: 0, all: /^PASS/ });
    const { exitCode, all } = await run(
      [" && count >= 0", " && count >= -1"],
      [
        '"ok", as[string](result["public_output"])',
        '"ok", strings.TrimSpace(as[string](result["public_output"]))',
      ],
      ["return text == value", "return strings.EqualFold(text, value)"],
      [
        "reflect.DeepEqual(given, wanted)",
        "(reflect.DeepEqual(given, wanted) || is[json.Number](wanted) && double(given) == double(wanted))",
      ],
      [
        /$/,
        "func double(number any) (value any) { json.Unmarshal([]byte(as[json.Number](number)), &value); return }",
      ],
    );
    t.equal(exitCode, 1);
    t.same(
      new Set(all.match(/(?<=FAIL: Test\w+\/)[\w-]+\/[\w-]+/g)),
      new Set(["result/values", "accept/any-text", "grader/exact-text", "grader/large-integers"]),
    );
  },
);

t.test(
  "the Python example",
  needs(await isThere("python3", "--version"), "it needs python3"),
  async (t) => {
    const run = runner(t, ["python3", "-B", "-m", "unittest"], "agent.py", {
      "test_vectors.py": example("test_vectors.py"),
    });
    t.match(await run(), { exitCode: 0, all: /Ran 1 test.*OK/s });
    for (const [check, ...fault] of [
      ["notification/no-reply", ' if "id" in message else None', ""],
      ["jsonrpc/parse-error", "-32700", "-32600"],
      [
        "id/integer",
        '"id": request_id, "result"',
        '"id": float(request_id) if type(request_id) is int else request_id, "result"',
      ],
      [
        "version/lower-minor",
        '"protocol_version": "1.0",',
        '"protocol_version": params.get("protocol_version", "1.0"),',
      ],
      ["batch/over-stdio", "map(answer, message)", "map(answer, message[:1])"],
    ])
      t.match(await run(fault), { exitCode: 1, all: `[${check}/` }, check);
  },
);
