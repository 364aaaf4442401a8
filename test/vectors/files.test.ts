import Ajv from "ajv/dist/2020.js";
import t from "tap";
import { fromParts, toParts } from "../../scripts/generated/vectors/bytes.js";
import { vectorFiles } from "../../scripts/generated/vectors/files.js";
import { vectorSchemas } from "../../scripts/generated/vectors/schemas.js";
import { listChecks } from "../../src/index.js";
import { parseJson } from "../../src/protocol/json.js";
import { read, vectorsIn } from "./read.js";

for (const [path, text] of Object.entries(await vectorFiles())) {
  t.ok(read(path) === text, `${path} is current (else run npm run generate)`);
}

for (const [name, role] of Object.entries({
  replies: "runtime",
  graders: "runtime",
  scenarios: "runtime",
  requests: "agent",
})) {
  t.test(`${name}.json`, async (t) => {
    const text = read(`vectors/${name}.json`);
    const file = JSON.parse(text);
    const { vectors } = file;
    const validate = new Ajv().compile(JSON.parse(read(`schema/vectors-${name}.json`)));
    t.ok(validate(file), "fits its schema", { errors: validate.errors });
    t.notOk(
      validate({ ...file, vectors: [{ ...vectors[0], tier: "any" }] }),
      "which refuses a wrong one",
    );
    t.strictSame(vectorSchemas[name].parse(file), file, "and names every member");
    const least = name === "scenarios" ? 25 : 50;
    t.ok(vectors.length >= least, `has ${least} vectors or more`);
    t.equal(
      new Set(vectors.map(({ name }) => name)).size,
      vectors.length,
      "each with a name of its own",
    );

    const tiers = new Map((await listChecks(role)).map(({ id, tier }) => [id, tier]));
    t.same(
      vectors.filter(({ check, tier }) => tiers.get(check) !== tier),
      [],
      "and its check's tier",
    );

    const fragile = [];
    JSON.parse(text, (_, value) => {
      const isRounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
      if (isRounded || (typeof value === "string" && !value.isWellFormed())) fragile.push(value);
      return value;
    });
    t.same(fragile, [], "holds no number or string that a JSON reader may change");
    t.notMatch(text, /[^\n -~]/, "is ASCII");
  });
}

t.test("parts keep every byte, and write long runs once", async (t) => {
  const long = Buffer.from(`é${"[".repeat(9000)}${"ab ".repeat(700)}😀`);
  t.same(toParts(long), [
    { text: "é" },
    { text: "[", times: 9000 },
    { text: "ab ", times: 700 },
    { text: "😀" },
  ]);
  for (const bytes of [
    long,
    Buffer.from("\ufeff{}"),
    Buffer.from([0x7b, 0xff, 0xfe]),
    Buffer.alloc(0),
  ])
    t.ok(fromParts(toParts(bytes)).equals(bytes));
});

t.test("a string id leaves every reply that was JSON as JSON", async (t) => {
  const isJson = (text) => parseJson(text) !== undefined;
  const spoilt = vectorsIn("replies").filter(({ bytes, feature }) => {
    const text = fromParts(bytes).toString();
    return feature !== "numeric-ids" && isJson(text) && !isJson(text.replaceAll("7654321", '"a"'));
  });
  t.same(spoilt, []);
});

t.test("the rulings for runtimes", async (t) => {
  const allowed = Object.fromEntries(
    vectorsIn("replies").map(({ name, allowed }) => [name, allowed.toSorted()]),
  );
  t.hasStrict(allowed, {
    "timeout/hang/stdio/step/hang": ["timeout"],
    "crash/exit/stdio/step/crash": ["transport_error"],
    "envelope/wrong-id/stdio/step/wrong-id": ["protocol_error", "timeout"],
    "envelope/wrong-id/http/step/wrong-id": ["protocol_error", "timeout", "transport_error"],
    "negotiation/other-major/stdio/initialize/version-refused": ["agent_error", "protocol_error"],
    "sse/left-open/http/step/sse-left-open": ["ok", "timeout"],
    "sse/stops-at-reply/http/step/sse-left-open": ["ok"],
    "reset/heeded/http/reset/false-at-reset": ["agent_error", "protocol_error"],
    "reset/bounded/stdio/reset/hang-at-reset": ["timeout"],
    "result/name-case/stdio/step/capital-status": ["protocol_error"],
  });
  const textOf = (check) =>
    vectorsIn("replies").find((vector) => vector.check === check).public_output;
  t.same(
    ["sse/utf-8", "noise/before-reply"].map(textOf),
    ["café", "All is well"],
    "ok alone would let a misreading by",
  );
});
