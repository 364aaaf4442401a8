// No secret that a loader reads from a `.env` file may be shown.
// For a longer search: SAMPLES=5000 SEED=2 node dist/test/cli/env-files.test.js
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import t from "tap";
import { redactorFor } from "../../src/secrets/redact.js";
import { shellWord } from "../../src/system/shell-word.js";
import { envFiles } from "../reference/env-files.js";
import { inRoot, scratch } from "../support/paths.js";
import { outputOf } from "../support/processes.js";
import { referenceBin } from "../support/python.js";

const numRuns = Number(process.env.SAMPLES ?? 150);
const seed = Number(process.env.SEED ?? 1);
const SCRIPT = inRoot("test/reference/print_dotenv.py");
/** Each password of the generator has three of these. A value with fewer was cut short, and may be too short to mask. */
const CHUNK = /[KQZTW](ig|ux|er|ao)[2579]/g;

const chunksIn = (text) => text.match(CHUNK) ?? [];
const isPassword = (value) => chunksIn(value).length >= 3;

/** Writes each text as the .env of a repository of its own, and returns their folders. */
function repositoriesWith(t, texts) {
  const parent = scratch(t);
  return texts.map((text, index) => {
    const folder = join(parent, String(index));
    mkdirSync(join(folder, ".git"), { recursive: true });
    writeFileSync(join(folder, ".env"), text);
    return folder;
  });
}

function readByPython(bin, folders) {
  const files = folders.map((folder) => join(folder, ".env"));
  const options = { stdio: "pipe", maxBuffer: Infinity };
  return JSON.parse(execFileSync(join(bin, "python"), [SCRIPT, ...files], options));
}

const maskIn = (cwd) => redactorFor({ target: "agent", headers: {}, env: {}, cwd }).mask;

t.test("every password that python-dotenv reads is masked whole", async (t) => {
  const bin = referenceBin(t, "0.10.0", "dotenv");
  if (!bin) return;
  const texts = fc.sample(envFiles(6), { numRuns, seed });
  const folders = repositoriesWith(t, texts);
  const passwords = readByPython(bin, folders).map((values) => values.filter(isPassword));
  t.ok(passwords.flat().length > 2 * numRuns, "most lines can be read");

  const shown = folders.flatMap((folder, index) => {
    const mask = maskIn(folder);
    return passwords[index]
      .filter((password) => chunksIn(mask(`Refused: ${password} `)).length > 0)
      .map((password) => JSON.stringify({ password, file: texts[index] }));
  });
  t.same(shown.slice(0, 5), []);
});

t.test("an agent that prints its passwords has them in no output", async (t) => {
  const bin = referenceBin(t, "0.10.0", "dotenv");
  if (!bin) return;
  const target = [join(bin, "python"), SCRIPT].map(shellWord).join(" ");
  const folders = repositoriesWith(t, fc.sample(envFiles(25), { numRuns: 3, seed }));
  for (const [index, values] of readByPython(bin, folders).entries()) {
    const cwd = join(folders[index], "app");
    mkdirSync(cwd);
    const output = await outputOf(t, ["--target", target, "--cwd", cwd]);
    t.match(output, "[redacted]");
    const passwords = values.filter(isPassword);
    const others = values.filter((value) => !isPassword(value)).flatMap(chunksIn);
    const shown = chunksIn(output).filter((chunk) => !others.includes(chunk));
    t.ok(passwords.length > 5);
    t.same(shown, []);
  }
});

t.test("what a shell reads is masked whole", async (t) => {
  for (const line of [
    String.raw`X=Kig2\ Qux5\#Zer7`,
    String.raw`X='Kig2'\''Qux5'"!Zer7"`,
    String.raw`X="Kig2\$Qux5\"Zer7"`,
    "A=Kig2; export B=1 X=$A-Qux5-${A}",
    "X=Kig2-Qux5-\\\nZer7",
    "# Don't\nX=Kig2#Qux5.Zer7$unset # it's old",
  ]) {
    const [cwd] = repositoriesWith(t, [`${line}\n`]);
    const password = execFileSync("sh", ["-c", '. ./.env; printf %s "$X"'], { cwd }).toString();
    t.equal(maskIn(cwd)(password), "[redacted]", JSON.stringify(line));
  }
});
