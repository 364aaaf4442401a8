// What --llm-judge promises about money and keys. The example's grade with it is in legal.test.ts.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { replay, run } from "../../src/index.js";
import { exampleRuntime } from "../support/agents.js";
import { scratch } from "../support/paths.js";

t.test(
  "without the flag, neither the suite nor a saved case writes an llm_judge grader",
  async (t) => {
    const folder = scratch(t);
    const [file, seen] = [join(folder, "case.json"), join(folder, "manifests")];
    const target = `cat {manifest} >> '${seen}'; ${exampleRuntime} --manifest {manifest} --json-out {report}`;
    const scenarios = [{ steps: [{ judge: { reply: "pass" } }] }];
    const saved = { case_version: 1, role: "runtime", check: "judge/verdict", transport: "http" };
    for (const llmJudge of [true, false]) {
      writeFileSync(
        file,
        JSON.stringify({ ...saved, case: { transport: "http", scenarios, llmJudge } }),
      );
      await replay(file, { target });
    }
    const report = await run({ role: "runtime", target, only: ["judge/*"] });
    t.match(report.checks, Array(5).fill({ status: "skip", message: /needs --llm-judge/ }));
    t.match(readFileSync(seen, "utf8"), "manifest_version");
    t.notMatch(readFileSync(seen, "utf8"), "llm_judge");
  },
);

t.test(
  "real keys never reach the runtime, and one that asks another judge is told where ours is",
  async (t) => {
    const folder = scratch(t);
    process.env.ANTHROPIC_API_KEY = "real-key-from-the-shell";
    const report = await run({
      role: "runtime",
      target: `env > '${folder}'/$$; unset OPENAI_API_KEY; ${exampleRuntime}`,
      env: {
        OPENAI_API_KEY: "real-key-from-an-option",
        OPENAI_BASE_URL: "http://real-key.invalid",
      },
      only: ["judge/sees-field"],
      llmJudge: true,
    });
    const environments = readdirSync(folder).map((name) =>
      readFileSync(join(folder, name), "utf8"),
    );
    t.equal(environments.length, report.cost.launches);
    t.notMatch(environments.join("\n"), "real-key-from");
    t.match(environments.join("\n"), /^OPENAI_BASE_URL=http:\/\/127\.0\.0\.1:\d+\/v1$/m);
    t.match(report, {
      exit_code: 3,
      checks: [{ status: "blocked", message: /\$OPENAI_BASE_URL/ }],
    });
  },
);
