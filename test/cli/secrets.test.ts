import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import t from "tap";
import { analyze, replay, run } from "../../src/index.js";
import { faultAgent, serve } from "../support/agents.js";
import { scratch } from "../support/paths.js";
import { command, outputOf } from "../support/processes.js";

const SECRETS = [
  "tok-9f8e7d6c5b",
  "envkey-1a2b3c4d",
  "pass-55aa77",
  "query-0099zz",
  "var-4455ccdd",
  "file-77ab12",
  "Xq81mZp0Lw4",
  "Rt5Yb2Nc7Vd",
];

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
  headers.push("-H", `User-Agent: client (${SECRETS[0]})`);
  assertHidden(
    t,
    await outputOf(t, ["--target", target, ...headers], { FROM_VARIABLE: SECRETS[4] }),
  );
});

for (const role of ["agent", "runtime"]) {
  t.test(
    `keys that the ${role} prints, from its variables, its .env, its command and its own store`,
    async (t) => {
      const cwd = scratch(t);
      writeFileSync(join(cwd, ".env"), `DB_PASSWORD=${SECRETS[5]}\n`);
      writeFileSync(join(cwd, "store"), `sk-proj-${SECRETS[6].repeat(40)}`);
      writeFileSync(
        join(cwd, "print"),
        '. ./.env; echo "$KEY $DB_PASSWORD $TOKEN $(cat store)" | tee /dev/stderr; false',
      );
      const target = `sh -c "TOKEN=${SECRETS[7]} sh print"`;
      assertHidden(
        t,
        await outputOf(t, [
          "--role",
          role,
          "-t",
          target,
          "--cwd",
          cwd,
          "--env",
          `KEY=${SECRETS[1]}`,
        ]),
      );
    },
  );
}

t.test(
  "a key in an input reaches no event and no case, and the replay of that case says so",
  async (t) => {
    const [out, events] = [scratch(t), []];
    const options = { ...faultAgent("status-success"), only: ["step/status"], runs: 0 };
    const { checks } = await run({
      ...options,
      input: `sk-${SECRETS[6]}0`,
      out,
      onEvent: (event) => events.push(event),
    });
    const file = join(out, checks[0].case);
    assertHidden(t, JSON.stringify(events) + readFileSync(file, "utf8"));
    t.match(JSON.parse(readFileSync(file, "utf8")), { masked: true });
    t.match((await replay(file, options)).warnings, [
      /step\/status has \[redacted\] in place of a secret/,
    ]);
  },
);

t.test(
  "what is made from a recording keeps its ordinary words, and is as private as the recording",
  async (t) => {
    const [cwd, { target }] = [scratch(t), faultAgent("status-success")];
    const input = "I forgot my password: https://example.invalid/a";
    const step = { jsonrpc: "2.0", id: 1, method: "agent/step", params: { input } };
    const env = {
      SENTRY_DSN: "https://0123456789abcdef@o1.ingest.example.invalid/42",
      DB_PASSWORD: "password",
    };
    await command(["proxy", "-t", target, "--record", "recordings"], {
      cwd,
      env,
      input: `${JSON.stringify(step)}\n`,
    });
    const { checks } = await analyze(join(cwd, "recordings"), {
      only: ["step/status"],
      out: join(cwd, "analyzed"),
    });
    const file = join(cwd, "analyzed", checks[0].case);
    t.match(readFileSync(file, "utf8"), input);

    await replay(file, { target, only: ["step/status"], out: join(cwd, "replayed") });
    await replay(join(cwd, "replayed/cases"), {
      target,
      only: ["step/status"],
      out: join(cwd, "replayed again"),
    });
    await command(["report", "replayed/report.json", "--out", "rendered"], { cwd });
    const files = readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const readable = files.filter(
      ({ parentPath, name }) => statSync(join(parentPath, name)).mode & 0o077,
    );
    t.same(
      readable.map(({ name }) => name).filter((name) => !name.startsWith("badge")),
      [],
    );
  },
);

t.test("secrets of ordinary set-ups that an agent prints", async (t) => {
  const root = scratch(t);
  const files = {
    ".env": "ABOVE=Above7repo",
    "repo/.git": "",
    "repo/.env": "ACME_LOGIN=Tiger1blue",
    "repo/app/.env":
      'A_PASSWORD = ab#Tiger2blue\nB_PASSWORD="ab\\"Tiger3blue"\nDEBUG= \nKEY=Tiger4blue',
    "repo/app/.env.production": "API_KEY=Tiger5blue\nDB_CONN=Server=db;Password=Tiger6blue;",
    "repo/app/.env.example": "API_KEY=Your7key-here",
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const printed = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((number) => `Tiger${number}blue`);
  const cwd = join(root, "repo/app");
  writeFileSync(join(cwd, "printed"), `${printed.join(" ")} Above7repo Your7key-here`);
  const output = await outputOf(
    t,
    ["-t", "cat printed >&2; false", "--cwd", cwd, "--env", "ACME=Tiger7blue"],
    {
      OTEL_EXPORTER_OTLP_HEADERS: "x-api-key=Tiger8blue",
      DB_CONN: "Server=db;Password=Tiger9blue;",
    },
  );
  t.same(output.match(/Tiger\dblue/g), null);
  t.match(output, "[redacted] Above7repo Your7key-here");
});
