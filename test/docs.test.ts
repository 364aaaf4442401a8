import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import t from "tap";
import { parse } from "yaml";
import { generatedFiles } from "../scripts/generated/files.js";
import { createProgram } from "../src/cli/program.js";
import { inRoot } from "./support/paths.js";

const read = (path) => readFileSync(inRoot(path), "utf8");

for (const [path, text] of Object.entries(generatedFiles)) {
  t.ok(read(path) === text, `${path} is current (else run npm run generate)`);
}

t.test("the published schemas accept saved files", async (t) => {
  for (const name of readdirSync(inRoot("test/formats/1"))) {
    const validate = new Ajv({ allowUnionTypes: true }).compile(
      JSON.parse(read(`schema/conformance-${/(\w+)\./.exec(name)[1]}.json`)),
    );
    t.ok(validate(parse(read(`test/formats/1/${name}`))), name, { errors: validate.errors });
    t.notOk(validate({}));
  }
});

t.test("the reference names every command and option", async (t) => {
  const program = createProgram(() => undefined);
  const words = [program, ...program.commands].flatMap((each) => [
    each.name(),
    ...each.options.map(({ long }) => long),
  ]);
  // A mention in passing, or as the start of a longer name, is not an entry.
  const entries = read("docs/reference.md")
    .match(/^\|[^|]*/gm)
    .flatMap((cell) => cell.match(/[\w-]+/g) ?? []);
  t.same(
    [...new Set(words)].filter((word) => !entries.includes(word)),
    [],
  );
});

t.test("links lead somewhere", async (t) => {
  const docs = readdirSync(inRoot("docs")).filter((name) => name.endsWith(".md"));
  const pages = ["README.md", "CHANGELOG.md", ...docs.map((name) => `docs/${name}`)];
  const proseOf = (page) => read(page).replace(/^```.*?^```/gms, "");
  const anchorsOf = (page) =>
    [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const leadsSomewhere = (page, link) => {
    const [file, anchor] = link.split("#");
    const path = file === "" ? page : join(dirname(page), file);
    return existsSync(inRoot(path)) && (anchor === undefined || anchorsOf(path).includes(anchor));
  };
  for (const page of pages) {
    const links = [...proseOf(page).matchAll(/\]\((?!https?:)([^)]+)/g)].map(([, link]) => link);
    const broken = links.filter((link) => !leadsSomewhere(page, link));
    t.same(broken, [], page);
  }
});

t.test("the examples for contributors are real code", async (t) => {
  const tokens = (code) => code.replace(/[\s,;]/g, "");
  const examples = [
    ...read("docs/contributing.md").matchAll(/<!-- from (\S+) -->\s*```ts\n(.*?)```/gs),
  ];
  t.equal(examples.length, read("docs/contributing.md").match(/```ts/g).length);
  for (const [, file, code] of examples) t.ok(tokens(read(file)).includes(tokens(code)), file);
});
