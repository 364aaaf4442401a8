import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import t from "tap";
import { fuzz, replay, run } from "../../src/index.js";
import { grouped, sum } from "../../src/protocol/lists.js";
import { TRANSPORTS } from "../../src/protocol/ecp.js";
import { cli, scratch } from "../support/paths.js";
import { brokenMusts, checkIn, withStatus } from "../support/reports.js";
import { behindManifest, nearManifest, shop, writeShopManifest } from "./planted/shop.js";

t.jobs = 3;

for (const transport of TRANSPORTS) {
  for (const [traits, id, where] of behindManifest) {
    t.test(`${traits} is found over ${transport}, and its case needs no manifest`, async (t) => {
      const out = scratch(t);
      const [manifest, reach] = [writeShopManifest(out), shop(traits, transport)];
      const failure = checkIn(await run({ ...reach, manifest, only: [id], runs: 0, out }), id);
      t.match(failure, { status: "fail", tier: "core", where });
      const saved = join(out, failure.case);
      t.ok(JSON.parse(readFileSync(saved, "utf8")).case.moves.length <= 5);
      rmSync(manifest);
      t.equal((await replay(saved, reach)).exit_code, 1);
    });
  }
}

for (const [traits, id] of nearManifest) {
  t.test(`fuzzing the manifest finds ${traits}`, async (t) => {
    const found = new AbortController();
    const onEvent = ({ type, tier }) => type === "failure" && tier === "core" && found.abort();
    const manifest = writeShopManifest(scratch(t), { rows: 5 });
    const report = await fuzz({
      ...shop(traits),
      manifest,
      stubbed: true,
      seed: 1,
      runs: 3000,
      onEvent,
      signal: found.signal,
    });
    const failure = checkIn(report, brokenMusts(report)[0]);
    t.match([failure.broke?.id ?? failure.id, failure.where], [id, /^a variation of scenario/]);
  });
}

t.test(
  "unless the agent is stubbed, fuzzing sends few steps, and the manifest's inputs only as written",
  async (t) => {
    const folder = scratch(t);
    const [manifest, log] = [writeShopManifest(folder, { rows: 3 }), join(folder, "sent")];
    const target = `tee -a '${log}' | ${shop("confirms-twice").target}`;
    const report = await fuzz({ target, manifest, seed: 1, runs: 400, jobs: 1 });
    const sent = readFileSync(log, "utf8").match(/(Where is|Find) order [^"]*|Refund \d[^"]*/g);
    const written = [
      "Where is order A100? 📦",
      "Refund 25 dollars",
      ...[0, 1, 2].map((n) => `Find order A10${n}`),
    ];
    t.same(new Set(sent), new Set(written));
    t.ok(report.cost.steps > 100 && report.cost.steps <= 200 && report.cost.messages > 400);
    t.match(report.held_back, [/200 steps.*--stubbed/, /only as written.*--stubbed/]);
  },
);

t.test("unless the agent is stubbed, fuzzing sends no input more than 5 times", async (t) => {
  for (const repeat of [1, 2]) {
    const folder = scratch(t);
    const manifest = writeShopManifest(folder, { rows: 3 });
    const log = join(folder, "sent");
    const target = `tee -a '${log}' | ${shop("").target}`;
    const report = await fuzz({ target, manifest, seed: 1, runs: 60, jobs: 1, repeat });
    const sent = readFileSync(log, "utf8").match(/(Where is|Find) order [^"]*|Refund \d[^"]*/g);
    const counts = grouped(sent, (input) => input).map(({ length }) => length);
    t.equal(counts.length, 5, "every input is sent");
    t.ok(Math.max(...counts) <= 5, `--repeat ${repeat}`, { counts });
    t.match(report.held_back.join(), /variations .* no input more than 5 times.*--stubbed/);
    t.ok(sum(Object.values(report.coverage.cases)) > 40, "other cases take their place");
  }
});

t.test("the manifest alone is the whole command, and a large one is sampled", async (t) => {
  const cwd = scratch(t);
  writeShopManifest(cwd, { rows: 1000 });
  const env = { STEP_LOG: join(cwd, "steps") };
  const { stdout } = await execa(
    cli,
    ["--manifest", "ecp.yaml", "--require", "hardened", "--json"],
    { cwd, env },
  );
  const { grade, evidence, cost } = JSON.parse(stdout);
  t.equal(grade, "hardened");
  t.match(evidence, { manifest: { scenarios: { played: 2, of: 2 }, steps: { of: 1003 } } });
  t.same(evidence.tools.toSorted(), ["look_up", "refund"]);
  t.same(evidence.statuses.toSorted(), ["done", "paused"]);
  t.ok(evidence.manifest.steps.played > 100 && cost.steps <= 200);
  t.ok(readFileSync(env.STEP_LOG, "utf8").trimEnd().split("\n").length <= cost.steps);
});

t.test("state that shows only on the user's own path is found", async (t) => {
  const manifest = join(scratch(t), "ecp.yaml");
  const scenarios = [
    { name: "Notes", steps: [{ input: "Note: milk" }, { input: "Read my note" }] },
  ];
  writeFileSync(
    manifest,
    JSON.stringify({ manifest_version: "v1", name: "notes", target: "-", scenarios }),
  );
  const options = { ...shop("keeps-notes"), only: ["state/*"], runs: 0 };
  t.same(withStatus(await run(options), "fail"), []);
  t.same(withStatus(await run({ ...options, manifest }), "fail"), ["state/reset-clears"]);
});

t.test("a bad manifest is refused before anything starts", async (t) => {
  const cwd = scratch(t);
  writeShopManifest(cwd, { target: "touch started" });
  rmSync(join(cwd, "orders.csv"));
  t.match(await execa(cli, ["--manifest", "ecp.yaml"], { cwd, reject: false }), {
    exitCode: 2,
    stderr: /orders\.csv/,
  });
  t.throws(() => readFileSync(join(cwd, "started")));
});

t.test("a run and a fuzz run show the warnings of validate", async (t) => {
  const cwd = scratch(t);
  const manifest = writeShopManifest(cwd);
  writeFileSync(join(cwd, "orders.csv"), "input,output\nHello, please refund A100,a\n");
  for (const start of [run, fuzz]) {
    const { warnings } = await start({ ...shop(""), manifest, only: ["step/answers"], runs: 1 });
    t.match(warnings.join("\n"), /orders\.csv, line 2: has more fields than the header/);
  }
});
