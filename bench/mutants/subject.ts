// The reference runtime with one file changed, as a target that launches quickly.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { shellWord } from "../../src/system/shell-word.js";
import { inRoot } from "../../test/support/paths.js";
import { installReference } from "../../test/support/reference.js";

const python = join(installReference("0.10.0", "litellm"), "python");
const FIND_PACKAGE = "import ecp_runtime; print(*ecp_runtime.__path__, end='')";
export const releaseFolder = execFileSync(python, ["-c", FIND_PACKAGE], { encoding: "utf8" });

export function startSubject() {
  const folder = mkdtempSync(join(tmpdir(), "ecp-mutants-"));
  const socket = join(folder, "socket");
  const server = execa(
    python,
    ["-B", "-Wignore::SyntaxWarning", inRoot("bench/mutants/fork_server.py"), socket],
    {
      // Or litellm would fetch a price list.
      env: { LITELLM_LOCAL_MODEL_COST_MAP: "True" },
      stderr: "inherit",
    },
  );
  const answers = server[Symbol.asyncIterator]();
  return {
    target: [python, "-IS", inRoot("bench/mutants/fork_client.py"), socket, "run"]
      .map(shellWord)
      .join(" "),
    /** With no mutant, it is the release again. Says whether it can be imported. */
    async become(mutant) {
      const copy = join(mkdtempSync(join(folder, "copy-")), "ecp_runtime");
      cpSync(releaseFolder, copy, {
        recursive: true,
        filter: (path) => !path.endsWith("__pycache__"),
      });
      if (mutant) writeFileSync(join(copy, mutant.file), mutant.source);
      server.stdin.write(`${join(copy, "..")}\n`);
      return (await answers.next()).value === "ready";
    },
    async stop() {
      server.stdin.end();
      await server;
      rmSync(folder, { recursive: true });
    },
  };
}
