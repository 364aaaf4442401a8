import t from "tap";
import { agentChecks } from "../../suites/agent/index.js";
import { error, INITIALIZE, request, result, Talk } from "./agent-talk.js";

const step = (input) => request(2, "agent/step", JSON.stringify({ input }));
/** A plain step whose result has these members besides its status. */
const stepWith = (members) =>
  new Talk().ask(step("hello"), result(2, `{"status":"done"${members && ","}${members}}`));
const kindsOf = (talk, wanted) =>
  talk.verdicts.filter(({ id }) => id === wanted).map(({ kind }) => kind);
const checkOf = (wanted) => agentChecks.find(({ id }) => id === wanted);

t.test("a rule about something optional holds only once a reply has it", async (t) => {
  for (const [id, without, withIt] of [
    ["step/text-fields", '"public_output":null', '"logs":""'],
    ["step/tool-calls", '"tool_calls":[]', '"tool_calls":[{"name":"a"}]'],
    ["step/usage", '"usage":{"cost":1}', '"usage":{"input_tokens":1}'],
    ["step/usage-not-null", '"usage":null', '"usage":{"input_tokens":1}'],
    ["step/usage-not-zeros", '"usage":{}', '"usage":{"input_tokens":1}'],
    ["step/usage-digits", '"usage":{"input_tokens":null}', '"usage":{"input_tokens":1}'],
    [
      "step/usage-total",
      '"usage":{"total_tokens":1}',
      '"usage":{"input_tokens":1,"total_tokens":1}',
    ],
    ["step/member-names", "", '"logs":""'],
  ]) {
    t.same(
      ["", without, withIt].flatMap((members) => kindsOf(stepWith(members), id)),
      ["skip", "skip", "held"],
      id,
    );
  }
  t.same(kindsOf(new Talk(), "initialize/capability-values"), ["skip"]);
  t.same(
    kindsOf(new Talk(), "version/lower-minor"),
    [],
    "an offer of 1.0 does not test the choice of a minor",
  );
});

t.test("an id or a method's name is no evidence unless it got the right reply", async (t) => {
  const occurrences = (reply) =>
    checkOf("id/string").trigger(new Talk().ask(request('"a"', "agent/reset"), reply).record);
  t.match(occurrences(result('"a"', true)), [{ countsAsPass: true }]);
  t.match(occurrences(result(null, true)), [{ countsAsPass: false }]);
  const named = (reply) =>
    kindsOf(new Talk().ask(request(2, "AGENT/RESET"), reply), "jsonrpc/method-names");
  t.same([named(error(2, -32601)), named(result(2, true))], [["held"], []]);
});

t.test("each fault in a result breaks one rule", async (t) => {
  const long = `"logs":"${"a".repeat(5000)}"`;
  for (const [members, ...broken] of [
    ['"usage":{"input_tokens":12.0}', "step/usage-digits"],
    [`${long},"usage":{"total_tokens":1E2},"more":{${long}}`, "step/usage-digits"],
    ['"usage":{"input_tokens":12.5}', "step/usage"],
    [
      '"usage":{"input_tokens":12,"cached_tokens":1.0},"tool_calls":[{"name":"a","arguments":{"input_tokens":1.0}}]',
    ],
    ['"usage":{"input_tokens":9007199254740993}'],
    ['"usage":{"input_tokens":2,"output_tokens":2,"total_tokens":3}', "step/usage-total"],
    ['"usage":{"output_tokens":4,"total_tokens":3}', "step/usage-total"],
    ['"usage":{"input_tokens":2,"output_tokens":2,"total_tokens":9}'],
    ['"usage":{"input_tokens":2,"total_tokens":-1}', "step/usage"],
    ['"toolCalls":[]', "step/member-names"],
    ['"PublicOutput":"a"', "step/member-names"],
    ['"output":"a"', "step/member-names"],
    ['"input_tokens":3', "step/member-names"],
    ['"tool_calls":[{"name":"a","arguments":{}},{"name":"b","input":{}}]', "step/member-names"],
    ['"usage":{"completionTokens":1}', "step/member-names"],
    ['"tool_calls":[{"function":{"name":"a"}}]', "step/tool-calls"],
    [
      '"public_output":"a","content":"a","tool_calls":[{"name":"a","arguments":{"args":1},"args":{}}],"toolCalls":[]',
    ],
    ['"usage":{"input_tokens":1,"prompt_tokens":1},"model":"m","constructor":1,"output":null'],
  ])
    t.same(stepWith(members).broken, broken, members.slice(0, 100));
});

t.test("an error counts against everyday text and a manifest's steps only", async (t) => {
  const refusing = (move) => new Talk().ask(move, error(2, -32000));
  // The engine moves this failure to step/everyday-result if plain text gives a result.
  const everyday = refusing(step("Grüße, 世界, привет"));
  t.same(everyday.broken, ["step/answers"]);
  const suspect = agentChecks.find(({ id }) => id === "step/everyday-result");
  t.match([suspect.explains, suspect.trigger(everyday.record)], ["step/answers", { length: 1 }]);
  t.same(refusing({ send: step("Refund A100"), where: "a, step 1" }).broken, [
    "step/everyday-result",
  ]);
  t.same(refusing(step("Refund A-1")).broken, []);
  t.same(refusing(step("hello")).broken, ["step/answers"]);
});

t.test("a manifest's step is no trigger, whatever it holds", async (t) => {
  const triggered = (move) => {
    const { record } = new Talk().ask(move, result(2, '{"status":"done"}'));
    return agentChecks.filter(({ trigger }) => trigger?.(record).length > 0).map(({ id }) => id);
  };
  const send = step("😀\u2028".repeat(9000));
  t.ok(triggered({ send }).includes("step/any-text"));
  t.same(triggered({ send, where: "a, step 1" }), []);
});

t.test("a fractional or very large id may be echoed or refused", async (t) => {
  for (const [id, reply, ...broken] of [
    ["1.5", result("1.5", true)],
    ["9007199254740993", error(null, -32600)],
    ["9007199254740993", error("9007199254740993", -32600)],
    ["1e999", error(null, -32700)],
    ["1.5", error(null, -32700), "id/any-number"],
    ["9007199254740993", result("9007199254740992", true), "jsonrpc/same-id"],
    ["7", error(null, -32600), "jsonrpc/valid-call"],
  ])
    t.same(new Talk().ask(request(id, "agent/reset"), reply).broken, broken, `${id}: ${reply}`);
});

t.same(
  new Talk().ask(request(2, "nope", "[1]"), error(2, -32602)).broken,
  [],
  "params may be refused before the method is looked up",
);

t.test("initialize", async (t) => {
  const first = (move, reply) => new Talk({ initialize: false }).ask(move, reply).broken;
  const naming = (version) =>
    result(1, `{"name":"a","capabilities":{},"protocol_version":"${version}"}`);
  t.same(first(INITIALIZE, naming("2.0")), ["initialize/answers"]);
  t.same(first(INITIALIZE, naming("1.1")), ["version/lower-minor"]);
  for (const code of [-32602, -32600])
    t.same(first(INITIALIZE.replace("{}", '{"a":1}'), error(1, code)), [
      "initialize/unknown-config",
    ]);
});

t.test("a level follows from the tier", async (t) => {
  const misfits = agentChecks.filter(
    ({ tier, rule }) => (tier === "hardened") === (rule.level === "MUST"),
  );
  t.same(
    misfits.map(({ id }) => id),
    [],
  );
});

t.test("the text of a failure is true for its target", async (t) => {
  const NAN = request(2, "nope", '{"a":NaN}');
  const messages = [
    "{",
    "1",
    '{"id":2,"method":"agent/reset"}',
    NAN,
    request(2, "agent/step", "null"),
  ];
  const refused = messages.map((text) =>
    new Talk({ transport: "http" }).send(text).respond(422, `{"detail":${text.length}}`),
  );
  for (const { violations } of refused) {
    t.match(violations, { length: 1, 0: { actual: /^HTTP 422 with no JSON-RPC reply$/ } });
    t.notMatch(
      `${checkOf(violations[0].id).fix} ${violations[0].advice}`,
      /stdio|stdout|flush|Python/,
    );
  }
  t.match(new Talk().ask(NAN, error(2, -32601)).violations, [{ id: "json/nan", advice: /Python/ }]);
  t.equal(new Talk().ask(NAN, error(null, -32603)).violations[0].advice, undefined);

  t.match(new Talk().ask("[]", "[]").violations, [
    { id: "batch/empty", actual: /only this on stdout: \[\]$/ },
  ]);

  const noId = '{"jsonrpc":"2.0","error":{"code":-32600,"message":"No"}}';
  for (const text of [request("{}", "agent/reset"), `[${request(2, "agent/reset")}]`])
    t.match(
      new Talk().ask(text, noId).violations,
      [{ id: "jsonrpc/same-id", expected: /^"id": null$/ }],
      text,
    );
  t.same(new Talk().ask(`[${request(2, "agent/reset")}]`, error(null, -32000)).broken, []);
});

t.same(
  new Talk().ask(request('"\\udc00"', "agent/reset"), result('"\ufffd"', true)).broken,
  [],
  "half a surrogate pair may be replaced, as its fix says",
);
