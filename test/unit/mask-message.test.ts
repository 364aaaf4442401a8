import t from "tap";
import { redactorFor } from "../../src/secrets/redact.js";
import { maskMessage } from "../../src/proxy/relay/mask.js";

function masked(secret, message, encoding = "utf8") {
  const { mask } = redactorFor({ headers: { "X-Key": secret }, env: {}, target: "" });
  return maskMessage(Buffer.from(message, encoding), mask).toString(encoding);
}

for (const [what, secret, message, expected = message] of [
  ["in a string", "s3cret-value", '{"logs": "a s3cret-value b"}', '{"logs": "a [redacted] b"}'],
  ["in a member's name", "s3cret-value", '{"s3cret-value":1}', '{"[redacted]":1}'],
  ["behind escapes", "s3c/ret", String.raw`{"a":"\u0073\u0033c\/ret"}`, '{"a":"[redacted]"}'],
  ["as a number", "73019284", '{"pin":73019284}', '{"pin":1}'],
  ["in text that is not JSON", "s3cret-value", "key=s3cret-value", "key=[redacted]"],
  ["not across an escape", "n1234-ab", String.raw`{"a":"\n1234-ab"}`],
  ["not as a status", "done", '{"status":"done","logs":"done"}'],
  ["not as a literal", "true", '{"result":true}'],
  ["not as an error code", "32601", '{"error":{"code":-32601}}'],
  ["not as a part of one of ECP's names", "my-capabilities-key", '{"capabilities":{}}'],
]) {
  t.equal(masked(secret, message), expected, `a secret is masked ${what}`);
}

t.equal(
  masked("s3cret-value", '"\xff s3cret-value"', "latin1"),
  '"\xff [redacted]"',
  "bytes that are not UTF-8 stay so",
);
