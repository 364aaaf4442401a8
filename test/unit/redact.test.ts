import t from "tap";
import { redactorFor } from "../../src/secrets/redact.js";
import { looksSecret, secretsIn } from "../../src/secrets/secrets.js";
import { agentChecks } from "../../suites/agent/index.js";

const KEY = "q7Zt-81xK>>>???mn4Vb0pLs";
const sources = (given) => ({ headers: {}, env: {}, target: "agent", ...given });
const redactor = (given) => redactorFor(sources(given), agentChecks);

t.test("a variable is secret by its name or by its value", async (t) => {
  const matching = (pairs) => pairs.split(" ").filter((pair) => looksSecret(...pair.split("=")));
  const secret =
    "API_KEY=abcd PGPASSWORD=123456 authToken=abcd X=sk-abcd X=9f8e7d6c5b4a39281706 X=3f2c9d1e-7b4a-4c58-9e0f-5a6b7c8d9e0f";
  t.same(matching(secret), secret.split(" "));
  t.same(
    matching(
      "FMT=json MAX_TOKENS=4096 USE_AUTH=false KEY_FILE=/etc/key KEYBOARD=dvorak MODEL=some-model-4-20250514 LANG=C.UTF-8",
    ),
    [],
  );
});

t.test("secrets are found in URLs, in commands, and by name in the inherited environment", async (t) => {
  const found = (given, inherited = {}) => secretsIn(sources(given), inherited);
  t.same(found({ target: "http://me:p%40ss1@host/ecp?format=json&t=9f8e7d&key=abcd" }), [
    "me:p%40ss1",
    "me:p@ss1",
    "p%40ss1",
    "p@ss1",
    "9f8e7d",
    "abcd",
  ]);
  t.same(found({ target: "API_KEY=abc123 agent --token 'xyz789' --key-file a.pem --auth basic --port 8080" }), [
    "abc123",
    "xyz789",
  ]);
  t.same(found({}, { OPENAI_API_KEY: "abcdefgh1", PWD: "/home/someone", COMMIT: "9f8e7d6c5b4a39281706" }), [
    "abcdefgh1",
  ]);
});

t.test("a secret is masked in Base64 at every alignment, in JSON, in a URL and in part", async (t) => {
  const { echoed } = redactor({ env: { API_KEY: KEY } });
  for (const before of ["", "a:", "user:", "abc:"]) {
    for (const encoding of ["base64", "base64url"]) {
      const masked = echoed(Buffer.from(`${before}${KEY}`).toString(encoding));
      t.match(masked, /^[\w+/-]{0,7}\[redacted\][\w+/=-]{0,3}$/, `${encoding} after "${before}"`);
    }
  }
  t.equal(
    echoed(`a ${encodeURIComponent(KEY)} b ${KEY.slice(3, 14)}… ${KEY}`),
    "a [redacted] b [redacted]… [redacted]",
  );
  t.equal(redactor({ headers: { "X-Key": 'a"é\\1234' } }).echoed(String.raw`"a\"\u00e9\\1234"`), '"[redacted]"');
});

t.test("what is no secret, and this tool's own words, stay as they are", async (t) => {
  const request = '{"jsonrpc":"2.0","method":"agent/initialize","params":{"protocol_version":"1.0"}}';
  t.equal(redactor({ env: { FMT: "json" } }).echoed("json"), "json");
  t.equal(redactor({ headers: { "X-Format": "json" } }).echoed(`${request} json`), `${request} [redacted]`);
  t.equal(redactor({ env: { KEY: "my-protocol-key" } }).echoed(`${request} my-protocol-key`), `${request} [redacted]`);
  const events = ["sent", "received"].map((direction) => ({ direction, text: "agent/initialize" }));
  const { record, own } = redactor({ env: { PASSWORD: "initialize" } });
  t.same(
    record({ events }).events.map(({ text }) => text),
    ["agent/initialize", "agent/[redacted]"],
  );
  t.equal(own("initialize/name"), "initialize/name");
});
