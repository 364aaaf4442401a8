// The package as users get it: outside the checkout, and with no dev dependencies.
import { copyFileSync, cpSync, existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import t from "tap";
import { userEnvironment as env } from "./support/environment.js";
import { inRoot, root, scratch } from "./support/paths.js";

const timeout = 280_000;
t.setTimeout(timeout);

const folder = scratch(t);
const npm = (cwd, ...words) => execa("npm", [...words, "--prefer-offline", "--no-audit", "--no-fund"], { cwd, env });

async function runsBothRoles(t, bin, installed) {
  t.notOk(existsSync(join(installed, "node_modules/typescript")) || existsSync(join(installed, "../typescript")));
  const example = (name) => `node '${join(installed, "dist/examples", name, "main.js")}'`;
  const cwd = scratch(t);
  t.match((await execa(bin, ["--target", example("agent")], { cwd })).stdout, /Grade +hardened/);
  const runtime = ["--role", "runtime", "--target", example("runtime"), "--only", "crash/exit,sse/bom"];
  t.match((await execa(bin, runtime, { cwd })).stdout, /2 of 2 checks/);
}

function project(t) {
  const cwd = scratch(t);
  writeFileSync(join(cwd, "package.json"), '{"type":"module"}');
  return cwd;
}

const inProject = (cwd) => ["node_modules/.bin/ecp-conformance", "node_modules/ecp-conformance"].map((path) => join(cwd, path));

// A copy, since packing builds, and the other tests are using dist/.
const source = join(folder, "source");
const { stdout: files } = await execa("git", ["ls-files", "-co", "--exclude-standard"], { cwd: root, lines: true });
for (const file of files.filter((file) => existsSync(inRoot(file)))) cpSync(inRoot(file), join(source, file));
const git = (...words) => execa("git", ["-c", "user.name=test", "-c", "user.email=test@invalid", ...words], { cwd: source });
await git("init");
await git("add", ".");
await git("commit", "--no-gpg-sign", "--message", "test");
const url = `git+file://${source}`;

t.test("from a git URL", { timeout }, async (t) => {
  const cwd = project(t);
  await npm(cwd, "install", url);
  await runsBothRoles(t, ...inProject(cwd));
});

t.test("from npm pack", { timeout }, async (t) => {
  symlinkSync(inRoot("node_modules"), join(source, "node_modules"));
  const tarball = join(source, (await npm(source, "pack")).stdout.split("\n").at(-1));

  const prefix = join(folder, "global");
  await npm(folder, "install", "--global", "--prefix", prefix, tarball);
  await runsBothRoles(t, join(prefix, "bin/ecp-conformance"), join(prefix, "lib/node_modules/ecp-conformance"));

  const cwd = project(t);
  await npm(cwd, "install", tarball);
  const [bin, installed] = inProject(cwd);
  await runsBothRoles(t, bin, installed);

  copyFileSync(inRoot("examples/library/agent.test.js"), join(cwd, "agent.test.js"));
  const AGENT = `node '${join(installed, "dist/examples/agent/main.js")}'`;
  const { stdout } = await execa(process.execPath, ["--test", "--test-reporter=tap"], { cwd, env: { AGENT } });
  t.match(stdout, "# pass 3", "the library example passes");

  writeFileSync(
    join(cwd, "typed.ts"),
    'import { run } from "ecp-conformance";\nconst code: 0 | 1 | 3 = (await run({})).exit_code;\n// @ts-expect-error\nrun({ role: code });',
  );
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--skipLibCheck"];
  await t.resolves(execa(inRoot("node_modules/.bin/tsc"), [...flags, "typed.ts"], { cwd }), "it has types");
});
