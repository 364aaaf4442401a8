import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { shorten } from "../../src/protocol/json.js";
import { redactorFor } from "../../src/secrets/redact.js";
import { secretsIn } from "../../src/secrets/secrets.js";
import { looksSecret } from "../../src/secrets/variables.js";
import { agentChecks } from "../../suites/agent/index.js";
import { scratch } from "../support/paths.js";

const KEY = "q7Zt-81xK>>>???mn4Vb0pLs";
const BODY = "Tq3vXw9LmN2bKd8RfYh5";
const sources = (given) => ({ headers: {}, env: {}, target: "agent", ...given });
const maskWith = (given = {}) => redactorFor(sources(given), agentChecks).mask;

function folderWith(t, dotenv) {
  const cwd = scratch(t);
  mkdirSync(join(cwd, ".git"));
  writeFileSync(join(cwd, ".env"), dotenv);
  return cwd;
}

t.test("a variable is secret by its name or by its value", async (t) => {
  const matching = (pairs) => pairs.split(" ").filter((pair) => looksSecret(...pair.split("=")));
  const secret =
    "API_KEY=abcd PGPASSWORD=123456 authToken=abcd X=sk-abcd X=9f8e7d6c5b4a39281706 X=3f2c9d1e-7b4a-4c58-9e0f-5a6b7c8d9e0f";
  t.same(matching(secret), secret.split(" "));
  const plain =
    "FMT=json MAX_TOKENS=4096 USE_AUTH=false KEY_FILE=/etc/key KEYBOARD=dvorak MODEL=some-model-4-20250514 LANG=C.UTF-8 AUTH_URL=https://example.invalid";
  t.same(matching(plain), []);
});

t.test("secrets are found in URLs, and by name in the inherited environment", async (t) => {
  const { given, found } = secretsIn(
    sources({ target: "http://me:p%40ss1@host/ecp?format=json&t=9f8e7d&key=abcd" }),
    {
      OPENAI_API_KEY: "abcdefgh1",
      PWD: "/home/someone",
      COMMIT: "9f8e7d6c5b4a39281706",
      DATABASE_URL: "postgres://app:s3cret@db/app?sslmode=verify-full",
    },
  );
  t.same(given, ["me:p%40ss1", "me:p@ss1", "p%40ss1", "p@ss1", "9f8e7d", "abcd"]);
  t.same(found, ["abcdefgh1", "app:s3cret", "s3cret"]);
});

t.test("secrets are found in a command, however it is quoted", async (t) => {
  for (const [target, ...secrets] of [
    [
      "API_KEY=abc123 agent --token 'xyz 789' --key-file a.pem --auth basic --port 8080",
      "abc123",
      "xyz 789",
    ],
    ['sh -c "OPENAI_API_KEY=abc123 python agent.py"', "abc123"],
    [String.raw`sh -c "cd app;TOKEN=\"abc123\" agent --secret=xyz789"`, "abc123", "xyz789"],
    ["python agent.py -k sk-abc", "sk-abc"],
    [`agent -v -k ${BODY} -m some-model-4 --commit 9f8e7d6c5b4a39281706`, BODY],
    [`agent -H 'X-Api-Key: abc123' --config '{"password":"xyz789"}'`, "abc123", "xyz789"],
    ['API_KEY="$KEY" agent --token ${TOKEN}'],
  ])
    t.same(secretsIn(sources({ target }), {}).given, secrets, target);
});

t.test("secrets are found in the .env of the target's folders", async (t) => {
  const cwd = folderWith(
    t,
    `\ufeff# Keys\rA_KEY=first-1\r\nexport B="${BODY}" # b\rMODEL=some-4\r\nPASSWORD=x1#second\r\n`,
  );
  mkdirSync(join(cwd, "app/.env.local"), { recursive: true });
  writeFileSync(join(cwd, "app/.env"), "TOKEN='third-3'");
  const found = (target) => secretsIn(sources({ cwd, target }), {}).found.sort();
  t.same(found("agent"), [BODY, "first-1", "x1#second"]);
  for (const target of [
    "python app/agent.py",
    "cd app && agent",
    "node --env-file=app/.env agent.js",
    "python -m app.agent",
    "cd app && python src/agent.py",
  ])
    t.ok(found(target).includes("third-3"), target);

  writeFileSync(join(cwd, "prod.env"), "A=fourth-4");
  writeFileSync(join(cwd, "example.env"), "A=fifth-5");
  t.same(found("agent"), [BODY, "first-1", "fourth-4", "x1#second"]);
});

/** What is left of a value once it is masked: if it comes from --env, and if from a .env file. */
function leftOf(t, variable, printed) {
  const [name, value] = variable.split(/=(.*)/s);
  const cwd = folderWith(t, `${name}='${value}'`);
  return [maskWith({ env: { [name]: value } }), maskWith({ cwd })].map((mask) =>
    mask(printed ?? value),
  );
}

t.test("a value of --env or of a .env file stays only if it is plainly no secret", async (t) => {
  for (const variable of [
    "A=utf-8",
    "A=development",
    "A=WARNING",
    "A=1234567890",
    "A=30000ms",
    "A=127.0.0.1:8080",
    "A=/var/lib/agent 2",
    "A=./Data/run7.db",
    "A=logs/agent.log",
    "A=api.example.com",
    "A=https://api.example.com/v1beta1/chat?api-version=2024-02-01",
    "A=Server=db;Port=5432;Encrypt=true",
    "A=service.name=demo",
    "OPENAI_MODEL=gpt-4o-mini",
    "AWS_REGION=us-east-1",
  ]) {
    const value = variable.slice(variable.indexOf("=") + 1);
    t.same(leftOf(t, variable), [value, value], variable);
  }
  for (const variable of [
    "A=Tiger7",
    "A=kqzwrtpx",
    "A=correct horse battery",
    "A=correct-horse-battery",
    "A=/Tiger7blue",
    "A=Tiger7blue=a",
    "A=ab=#7x!",
    "A=dGlnZXI=",
    "A_NAME=tiger7blue",
    "A_PASSWORD=a=b;c=d",
  ]) {
    t.same(leftOf(t, variable), ["[redacted]", "[redacted]"], variable);
  }
});

t.test("the secret part of a URL, a list or JSON is masked, also by itself", async (t) => {
  for (const value of [
    "postgres://app:T7#b/e?9x@db/app",
    "https://example.invalid/a?b=1&token=T7%23b%2Fe%3F9x",
    "Server=db;User ID=sa;Password=T7#b/e?9x;",
    "Driver={SQL Server};Pwd={T7#b/e?9x}",
    'host=db password="T7#b/e?9x" port=5432',
    "cache:6379,password=T7#b/e?9x,ssl=true",
    "jdbc:sqlserver://db;password=T7#b/e?9x",
    "-Xmx1g -Ddb.password=T7#b/e?9x",
    "a=1,x-api-key=T7%23b%2Fe%3F9x",
    '{"db":{"user":"app","password":"T7#b/e?9x"}}',
  ]) {
    t.same(leftOf(t, `A=${value}`, "T7#b/e?9x"), ["[redacted]", "[redacted]"], value);
    t.ok(secretsIn(sources(), { A: value }).found.includes("T7#b/e?9x"), `inherited: ${value}`);
  }
  t.same(leftOf(t, "A=Server=db;Password=Tiger7blue;")[0], "Server=db;Password=[redacted];");
  t.same(leftOf(t, "A=https://example.invalid/hook/Tiger7blue", "/Tiger7blue")[0], "/[redacted]");
  const letters = "kqzwrtpxbnmvhjdlfgsc";
  t.same(leftOf(t, `A=https://example.invalid/hook/${letters}`, letters)[0], "[redacted]");
  t.same(leftOf(t, "A=Bearer Tiger7blue,Lion8green", "Lion8green")[0], "[redacted]");
  const inherited = { OTLP_HEADERS: "x-team=Tiger7blue", OPTIONS: "commit=9f8e7d6c5b,mode=fast" };
  t.same(secretsIn(sources(), inherited).found, ["Tiger7blue"]);
});

t.test("masking leaves an ECP message valid, and its own words as they are", async (t) => {
  const env = {
    A: '"status":"done"',
    B: "public_output",
    C: 'Tiger7","logs',
    D: "n-Tiger7",
    E: "step/status",
    F: "text/event-stream",
    PIN_SECRET: "12345678",
  };
  const mask = maskWith({ env });
  const result = { status: "done", public_output: "\n-Tiger7 a Tiger7", logs: [12345678] };
  t.same(JSON.parse(mask(JSON.stringify({ jsonrpc: "2.0", id: 1, result }))), {
    jsonrpc: "2.0",
    id: 1,
    result: { status: "done", public_output: "[redacted] a [redacted]", logs: ["[redacted]"] },
  });
  t.equal(mask("step/status, text/event-stream"), "step/status, text/event-stream");
});

t.test("a secret is masked in Base64 at every alignment, in JSON and in a URL", async (t) => {
  const mask = maskWith({ env: { API_KEY: KEY } });
  for (const before of ["", "a:", "user:", "abc:"]) {
    for (const encoding of ["base64", "base64url"]) {
      const masked = mask(Buffer.from(`${before}${KEY}`).toString(encoding));
      t.match(masked, /^[\w+/-]{0,7}\[redacted\][\w+/=-]{0,3}$/, `${encoding} after "${before}"`);
    }
  }
  t.equal(
    mask(`${encodeURIComponent(KEY)} ${KEY.replaceAll(">", "\\u003e")}`),
    "[redacted] [redacted]",
  );
  t.equal(
    maskWith({ headers: { "X-Key": 'a"é\\1234' } })(String.raw`"a\"\u00e9\\1234"`),
    '"[redacted]"',
  );
});

const SHAPED = [
  ...["sk-proj-", "sk-ant-api03-", "sk_live_", "ghp_", "hf_", "AIza", "xoxb-1-"].map(
    (prefix) => prefix + BODY,
  ),
  `AKIA${BODY.toUpperCase().slice(0, 16)}`,
  `eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.${BODY}`,
  `-----BEGIN RSA PRIVATE KEY-----\n${`${BODY}+/${BODY}\n`.repeat(4)}-----END RSA PRIVATE KEY-----`,
];

t.test("a secret from nowhere is masked by its shape", async (t) => {
  const mask = maskWith();
  for (const secret of SHAPED)
    t.equal(mask(JSON.stringify(`Bad:\n${secret}`)), '"Bad:\\n[redacted]"');
  t.equal(mask(`Bearer ${BODY}, https://me:pw@host`), "Bearer [redacted], https://[redacted]@host");
});

t.test("no part of a secret is left where a text was shortened", async (t) => {
  const known = "kqz!wrt pxm&vbn dfg*hjk lsc";
  const mask = maskWith({ env: { PASSWORD: known } });
  const padding = " ".repeat(99);
  for (const secret of [known, `sk-proj-${BODY.repeat(8)}`, ...SHAPED]) {
    const whole = padding + secret + padding;
    const cut = Array.from(secret).flatMap((_, at) => [
      shorten(whole + padding.repeat(4), Math.ceil(((padding.length + at) * 4) / 3)),
      shorten(padding.repeat(9) + whole, (padding.length + at) * 4),
      `…${secret.slice(at)}`,
    ]);
    // Of a key that only its shape gives away, a few characters cannot be told from a word.
    const size = secret === known ? 8 : 14;
    const core = secret.replace(/-----.*-----/g, "");
    const shows = (text) =>
      Array.from(core.slice(size - 1)).some((_, at) => text.includes(core.slice(at, at + size)));
    t.same(cut.map(mask).filter(shows), [], secret.slice(0, 12));
  }
  t.equal(mask(`${known.slice(0, 10)}...${known.slice(-9)}`), "[redacted]...[redacted]");
});

t.test(
  "ordinary words, pieces of a secret and this tool's own words stay as they are",
  async (t) => {
    const dotenv =
      "SENTRY_DSN=https://0123456789abcdef@o1.ingest.example.invalid/42\nDB_PASSWORD=password\nA_KEY=sunshine";
    const env = { KEY: "my-protocol-key", PASSWORD: "initialize" };
    const mask = maskWith({ cwd: folderWith(t, dotenv), env, headers: { "X-Format": "json" } });
    for (const text of [
      "I forgot my password: https://example.invalid/a, in the sunshine... https://…",
      '{"jsonrpc":"2.0","method":"agent/initialize","params":{"protocol_version":"1.0"}} json',
      "Bearer authentication, the task-0123456789abcde, sk-learn-compatible, hf_hub_download, ssh://git@example.invalid",
    ])
      t.equal(mask(text), text);
    t.equal(mask('0123456789abcdef {"A_KEY": "sunshine"}'), '[redacted] {"A_KEY": "[redacted]"}');
  },
);

t.test("long texts that almost hold long secrets do not stall masking", async (t) => {
  const mask = maskWith({ env: { KEY: `${"a1".repeat(2000)}b` } });
  for (const unit of ["a1", "-eyJ", "://a:", "Bearer ", "… ", "."]) {
    const text = unit.repeat(500_000 / unit.length);
    t.ok(mask(text) === text, unit);
  }
});
