// The package as users get it: outside the checkout, and with no dev dependencies.
import { copyFileSync, cpSync, existsSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import t from "tap";
import { userEnvironment as env } from "./support/environment.js";
import { inRoot, root, scratch } from "./support/paths.js";

const folder = scratch(t);
const npm = (cwd, ...words) =>
  execa("npm", [...words, "--prefer-offline", "--no-audit", "--no-fund"], { cwd, env });

// A copy of what git holds is built by `prepare`, as an install from a git URL is, and leaves dist/ here alone.
const source = join(folder, "source");
const { stdout: files } = await execa("git", ["ls-files", "-co", "--exclude-standard"], {
  cwd: root,
  lines: true,
});
for (const file of files.filter((file) => existsSync(inRoot(file))))
  cpSync(inRoot(file), join(source, file));
symlinkSync(inRoot("node_modules"), join(source, "node_modules"));
const tarball = join(source, (await npm(source, "pack")).stdout.split("\n").at(-1));

const example = (installed, name) => `node '${join(installed, "dist/examples", name, "main.js")}'`;

async function runsBothRoles(t, bin, installed) {
  t.notOk(
    existsSync(join(installed, "node_modules/typescript")) ||
      existsSync(join(installed, "../typescript")),
  );
  for (const file of ["reports/baselines/ecp-sdk-stdio.yaml", "examples/python/agent.py"])
    t.ok(existsSync(join(installed, file)), `${file} is shipped`);
  const cwd = scratch(t);
  const agent = ["--start", `${example(installed, "agent")} --http`, "--only", "step/*"];
  t.match((await execa(bin, agent, { cwd })).stdout, / (\d+) of \1 checks .*; run passed/);
  const runtime = [
    "--role",
    "runtime",
    "--target",
    example(installed, "runtime"),
    "--only",
    "crash/exit",
  ];
  t.match((await execa(bin, runtime, { cwd })).stdout, / 1 of 1 checks .*; run passed/);
}

t.test("installed globally", async (t) => {
  const prefix = join(folder, "global");
  await npm(folder, "install", "--global", "--prefix", prefix, tarball);
  await runsBothRoles(
    t,
    join(prefix, "bin/ecp-conformance"),
    join(prefix, "lib/node_modules/ecp-conformance"),
  );
});

t.test("installed with no build, the command says what to run", async (t) => {
  const cwd = scratch(t);
  writeFileSync(join(cwd, "package.json"), "{}");
  await npm(cwd, "install", "--ignore-scripts", tarball);
  const installed = join(cwd, "node_modules/ecp-conformance");
  // This leaves what an install from git gives if scripts are off.
  rmSync(join(installed, "dist"), { recursive: true });
  const bin = join(cwd, "node_modules/.bin/ecp-conformance");

  const { exitCode, stderr } = await execa(bin, ["--version"], { reject: false });
  t.equal(exitCode, 3);
  await execa(stderr.split("\n").at(-1), { shell: true, cwd });
  await runsBothRoles(t, bin, installed);
});

t.test("installed in a project, as a command and as a typed library", async (t) => {
  const cwd = scratch(t);
  writeFileSync(join(cwd, "package.json"), '{"type":"module"}');
  await npm(cwd, "install", tarball);
  const installed = join(cwd, "node_modules/ecp-conformance");
  await runsBothRoles(t, join(cwd, "node_modules/.bin/ecp-conformance"), installed);

  copyFileSync(inRoot("examples/library/agent.test.js"), join(cwd, "agent.test.js"));
  const AGENT = example(installed, "agent");
  const { stdout } = await execa(process.execPath, ["--test", "--test-reporter=tap"], {
    cwd,
    env: { AGENT },
  });
  t.match(stdout, "# pass 3", "the library example passes");

  const typed = `import { run } from "ecp-conformance";
    const code: 0 | 1 | 3 = (await run({})).exit_code;
    // @ts-expect-error: a role is not a number
    run({ role: code });`;
  writeFileSync(join(cwd, "typed.ts"), typed);
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--skipLibCheck"];
  await t.resolves(
    execa(inRoot("node_modules/.bin/tsc"), [...flags, "typed.ts"], { cwd }),
    "it has types",
  );
});
