import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { serve } from "../support/agents.js";
import { scratch } from "../support/paths.js";
import { command } from "../support/processes.js";

const SECRETS = ["tok-9f8e7d6c5b", "envkey-1a2b3c4d", "pass-55aa77", "query-0099zz", "var-4455ccdd"];

/** All that the command prints and writes. */
async function outputOf(t, words) {
  const out = scratch(t);
  const env = { FROM_VARIABLE: SECRETS[4], GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: join(out, "summary.md") };
  const { stdout, stderr } = await command([...words, "--out", out], { env });
  const files = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return [stdout, stderr, ...files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"))].join();
}

function assertHidden(t, output) {
  t.match(output, "[redacted]");
  t.same(
    SECRETS.filter((secret) => output.includes(secret)),
    [],
  );
}

t.test("headers and credentials that an HTTP agent echoes", async (t) => {
  const url = await serve(t, (request, response) => {
    const login = Buffer.from(request.headers.authorization.split(" ")[1], "base64").toString();
    const error = { code: 1, message: JSON.stringify([request.headers, request.url, login]) };
    response.writeHead(200, { "Content-Type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id: 1, error }));
  });
  const target = `${url.replace("//", `//user:${SECRETS[2]}@`)}?key=${SECRETS[3]}`;
  const headers = ["-H", `X-Token: Bearer ${SECRETS[0]}`, "--header-env", "X-Other=FROM_VARIABLE"];
  assertHidden(t, await outputOf(t, ["--target", target, ...headers]));
});

for (const role of ["agent", "runtime"]) {
  t.test(`a variable that the ${role} prints`, async (t) => {
    const target = 'echo "key $KEY"; echo "key $KEY" >&2; false';
    assertHidden(t, await outputOf(t, ["--role", role, "--target", target, "--env", `KEY=${SECRETS[1]}`]));
  });
}
