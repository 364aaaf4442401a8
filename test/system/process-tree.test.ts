import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import t from "tap";
import { ProcessTree } from "../../src/system/process-tree.js";
import { faultAgent } from "../support/agents.js";
import { cli, inRoot, scratch } from "../support/paths.js";
import { survivors, untilExists } from "../support/processes.js";

t.jobs = 3;

async function finish(command, input = "") {
  const tree = new ProcessTree(command, {});
  tree.stdin.end(input);
  const [stdout] = await Promise.all([text(tree.stdout), tree.closed]);
  await tree.stop();
  return { stdout, stderr: tree.stderrTail, ...tree.exit };
}

t.test("the standard streams can be opened by name, even once the input has ended", async (t) => {
  const outcome = await finish("cat >/dev/stdout; cat /dev/stdin && echo log >/dev/stderr", "in\n");
  t.same(outcome, { stdout: "in\n", stderr: "log\n", code: 0, signal: null });
});

t.test(
  "the exit status and the signal are the command's own, and it ignores no signal",
  async (t) => {
    t.match(await finish("exit 143"), { code: 143, signal: null });
    t.match(await finish("kill -TERM $$; sleep 5"), { code: null, signal: "SIGTERM" });
  },
);

t.test("output ends when the command closes it", async (t) => {
  const tree = new ProcessTree("exec >&-; sleep 60", {});
  await once(tree.stdout.resume(), "close");
  t.equal(tree.exit, undefined);
  await tree.stop();
});

for (const signal of ["SIGINT", "SIGTERM", "SIGKILL"]) {
  t.test(
    `${signal} ends a program that uses the library, and the server that it started`,
    async (t) => {
      const pids = join(scratch(t), "pids");
      const escapes = process.platform === "linux" ? "setsid" : "";
      const start = `trap '' TERM; ${escapes} sleep 60 & echo $$ $! > '${pids}~'; mv '${pids}~' '${pids}'; sleep 60`;
      const program = `const { run } = await import(process.argv[1]); await run({ start: process.argv[2] });`;
      const host = execa(
        process.execPath,
        ["--input-type=module", "-e", program, inRoot("dist/src/index.js"), start],
        {
          reject: false,
        },
      );
      await untilExists(pids);
      host.kill(signal);
      t.match(await host, { signal });
      for (let tries = 0; tries < 200 && survivors(pids).length > 0; tries++) await setTimeout(50);
      t.same(survivors(pids), []);
    },
  );
}

t.test("running out of descriptors is no verdict on the target", async (t) => {
  const words = [
    cli,
    "--target",
    faultAgent().target,
    "--jobs",
    "8",
    "--json",
    "--out",
    scratch(t),
  ];
  const { exitCode, stdout, stderr } = await execa(
    "sh",
    ["-c", 'ulimit -n 44; exec "$@"', "sh", process.execPath, ...words],
    {
      reject: false,
    },
  );
  t.equal(exitCode, 3);
  t.match(stdout + stderr, /EMFILE/);
  t.notMatch(stdout, /"status": "fail"/);
  t.notMatch(stderr, /\n +at /);
});
