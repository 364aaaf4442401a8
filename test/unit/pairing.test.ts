import fc from "fast-check";
import t from "tap";
import { Matching } from "../../src/agent/record/matching.js";
import { freeAgent, joined } from "../agent/free-choices.js";
import { error, INITIALIZE, request, result, Talk } from "./agent-talk.js";

function holds(name, numRuns, ...property) {
  t.doesNotThrow(() => fc.assert(fc.property(...property), { seed: 1, numRuns }), name);
}

const UNMATCHED = 100;
function leastCost([costs, ...rest], taken = []) {
  if (!costs) return 0;
  const totals = costs.map((cost, slot) =>
    cost === null || taken.includes(slot) ? Infinity : cost + leastCost(rest, [...taken, slot]),
  );
  return Math.min(UNMATCHED + leastCost(rest, taken), ...totals);
}

holds(
  "a matching costs what the best of all assignments costs",
  500,
  fc.array(fc.array(fc.option(fc.nat(9), { freq: 3 }), { maxLength: 5 }), { maxLength: 6 }),
  (table) => {
    const [matching, slots] = [new Matching(), Array.from({ length: 5 }, () => ({}))];
    const entries = table.map((costs) => {
      const options = costs.flatMap((cost, index) =>
        cost === null ? [] : [{ slot: slots[index], cost }],
      );
      return matching.add(options, { slot: {}, cost: UNMATCHED }).entry;
    });
    const isOneEach = new Set(entries.map(({ chosen }) => chosen.slot)).size === table.length;
    return (
      isOneEach &&
      entries.reduce((total, { chosen }) => total + chosen.cost, 0) === leastCost(table)
    );
  },
);

const RESET = request(9, "agent/reset");
const INVALID = '{"jsonrpc":"2.0","id":5,"method":5}';
const NOTIFICATION = '{"jsonrpc":"2.0","method":"nope","params":{}}';
const STEP_NOTIFICATION = '{"jsonrpc":"2.0","method":"agent/step","params":{}}';
const BAD_PARAMS = request(6, "agent/reset", '"a"');
const DEEP = request(8, "nope", `${"[".repeat(40)}${"]".repeat(40)}`);
const [NOT_A_REQUEST, NOT_JSON] = [error(null, -32600), error(null, -32700)];

for (const [name, sent, received, broken] of [
  ["a null id for bad params, behind a blank line", ["", BAD_PARAMS], [NOT_A_REQUEST], []],
  [
    "a null id for bad params, behind a notification",
    [NOTIFICATION, BAD_PARAMS],
    [NOT_A_REQUEST],
    [],
  ],
  [
    "two invalid messages, answered last first",
    [INVALID, "1"],
    [NOT_A_REQUEST, error(5, -32600)],
    [],
  ],
  [
    "bad JSON and an invalid request, answered last first",
    ["{", "1"],
    [NOT_A_REQUEST, NOT_JSON],
    [],
  ],
  [
    "a batch that is refused, behind one that is served",
    ["[1]", "[2]"],
    [NOT_A_REQUEST, `[${NOT_A_REQUEST}]`],
    [],
  ],
  ["two calls with one id", [request(9, "nope"), RESET], [result(9, true), error(9, -32601)], []],
  [
    "an error for a blank line, ahead of a request that may be refused",
    ["", DEEP],
    [NOT_JSON, error(8, -32601)],
    [],
  ],
  ["one error for two invalid messages", ["1", "2"], [NOT_A_REQUEST], ["jsonrpc/invalid-request"]],
  [
    "the wrong code, which a blank line cannot excuse",
    ["", "{"],
    [NOT_A_REQUEST],
    ["jsonrpc/parse-error"],
  ],
  [
    "three errors for two",
    ["1", "2"],
    [NOT_A_REQUEST, NOT_A_REQUEST, NOT_A_REQUEST],
    ["jsonrpc/one-reply"],
  ],
  [
    "an error for a notification",
    [NOTIFICATION, "1"],
    [error(null, -32601), NOT_A_REQUEST],
    ["notification/no-reply"],
  ],
  [
    "any result for a notification",
    [STEP_NOTIFICATION],
    [result(null, true)],
    ["notification/no-reply"],
  ],
  ["half a batch", [`[${RESET},${BAD_PARAMS}]`], [`[${result(9, true)}]`], ["jsonrpc/reply"]],
]) {
  const talk = new Talk().send(...sent).receive(...received);
  t.same(talk.moveOn().broken, broken, name);
}

t.test("a late error moves off the request that it was taken for", async (t) => {
  const talk = new Talk().ask("").send(RESET).receive(NOT_JSON);
  t.match(talk.violations, [{ id: "jsonrpc/valid-call", provisional: true }]);
  t.same(talk.moveOn().receive(result(9, true)).broken, []);
});

for (const stray of [error(null, -32601), result(null, true), result(0, true)])
  t.test(`${stray} for a notification is not held against the request behind it`, async (t) => {
    const talk = new Talk().send(NOTIFICATION, RESET).receive(stray);
    t.same([...new Set(talk.violations.map(({ provisional }) => provisional))], [true]);
    t.same(talk.moveOn().receive(result(9, true)).broken, ["notification/no-reply"]);
  });

t.same(
  new Talk()
    .ask('{"id":4,"method":"agent/reset"}', error(4, -32600))
    .ask("")
    .ask(NOTIFICATION, error(null, -32601)).broken,
  ["notification/no-reply"],
  "a blank line that was ignored does not excuse a reply to a later notification",
);

// Few ids, so that they collide.
const id = fc.constantFrom("7", "8", '"7"', "null", "1.5", "1e999");
const params = fc.constantFrom(
  "{}",
  '{"input":"a"}',
  '"a"',
  "null",
  "[]",
  `{"a":${"[".repeat(40)}${"]".repeat(40)}}`,
);
const method = fc.constantFrom("agent/step", "agent/reset", "agent/initialize", "nope");
const item = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(id, method, params).map((parts) => request(...parts)) },
  fc
    .tuple(method, params)
    .map(([method, params]) => `{"jsonrpc":"2.0","method":"${method}","params":${params}}`),
  id.chain((id) =>
    fc.constantFrom(
      `{"jsonrpc":"2.0","id":${id}}`,
      `{"id":${id},"method":"agent/reset"}`,
      result(id, true),
    ),
  ),
  fc.constantFrom("1", "{}", request("{}", "agent/reset")),
);
const message = fc.oneof(
  { weight: 4, arbitrary: item },
  fc.array(item, { maxLength: 3 }).map((items) => `[${items.join(",")}]`),
  fc.constantFrom("", "{", request(8, "nope", '{"a":NaN}'), `\ufeff${RESET}`),
);
/** Each message comes with its reply's place in the order. */
const burst = fc.array(fc.tuple(message, fc.nat(9)), { minLength: 1, maxLength: 7 });

holds(
  "an agent that takes any free choice, and answers in any order, breaks no rule",
  400,
  fc.nat(),
  fc.array(burst, { minLength: 1, maxLength: 3 }),
  (seed, bursts) => {
    const respond = freeAgent(seed, "hardened", "stdio");
    const talk = new Talk({ initialize: false }).ask(
      INITIALIZE,
      joined(respond(Buffer.from(INITIALIZE))),
    );
    for (const sent of bursts) {
      const answers = sent.map(([text, place]) => ({ place, ...respond(Buffer.from(text)) }));
      const lines = answers
        .filter(({ replies }) => replies.length > 0)
        .sort((a, b) => a.place - b.place);
      talk.send(...sent.map(([text]) => text)).receive(...lines.map(joined));
      talk.moveOn();
    }
    return talk.broken.length === 0;
  },
);

holds(
  "a reply too few or too many is found, if every message is owed one",
  200,
  fc.nat(),
  fc.array(fc.constantFrom("1", "{", "[]", INVALID, BAD_PARAMS, RESET, request(9, "nope")), {
    minLength: 1,
  }),
  fc.nat(),
  fc.boolean(),
  (seed, sent, place, isDoubled) => {
    const respond = freeAgent(seed, "hardened", "stdio");
    respond(Buffer.from(INITIALIZE));
    const lines = sent.map((text) => joined(respond(Buffer.from(text)))).reverse();
    const [line] = lines.splice(place % lines.length, 1);
    if (isDoubled) lines.push(line, line);
    const talk = new Talk().send(...sent).receive(...lines);
    return talk.moveOn().broken.length > 0;
  },
);

t.test(
  "a request's own reply is waited for only after a reply that is known to lack its id",
  async (t) => {
    const waitsAfter = (reply) => new Talk().send(RESET).receive(reply).conversation.mayGetOwnReply;
    t.ok(waitsAfter(result(null, "true")));
    t.ok(waitsAfter(result(3, "true")));
    t.notOk(waitsAfter(result(9, "true")));
    t.notOk(waitsAfter(result("Infinity", "true")));
  },
);
