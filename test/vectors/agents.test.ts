import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import t from "tap";
import { faultNamed } from "../../fault-agents/catalogue/index.js";
import { standaloneResponder } from "../../fault-agents/responder.js";
import { runActions } from "../../fault-agents/run-actions.js";
import { fromParts } from "../../scripts/generated/vectors/bytes.js";
import { TIERS } from "../../src/report/tiers.js";
import { agentChecks } from "../../suites/agent/index.js";
import { freeAgent, joined } from "../agent/free-choices.js";
import { PLANTED } from "../agent/planted/index.js";
import { freePort } from "../support/agents.js";
import { inRoot } from "../support/paths.js";
import { referenceBin } from "../support/python.js";
import { allows } from "./allows.js";
import { vectorsIn, withoutFinding } from "./read.js";

const vectors = vectorsIn("requests");
const LAST = '{"jsonrpc":"2.0","id":"last","method":"agent/reset","params":{}}';
const HEADERS = {
  "Content-Type": "application/json",
  Accept: "application/json, text/event-stream",
};

/** `newAgent` gives a function from the bytes of a message to the text of its reply, if any. */
async function disagreements(transport, newAgent) {
  const found = [];
  for (const vector of vectors.filter((each) => each.transport === transport)) {
    const ask = newAgent();
    for (const message of vector.before) await ask(Buffer.from(message));
    const answer = await ask(fromParts(vector.bytes));
    if (!allows(vector, answer))
      found.push({ name: vector.name, check: vector.check, tier: vector.tier, answer });
  }
  return found;
}

function start(t, program, words) {
  const agent = execa(program, words, { reject: false, buffer: false, stderr: "ignore" });
  t.teardown(() => agent.kill());
  return agent;
}

/**
 * These agents answer in order, and as a new one would whatever came before, so one process serves
 * all vectors.
 */
function overStdio(agent) {
  const lines = agent.iterable();
  const ask = async (bytes) => {
    agent.stdin.write(Buffer.concat([bytes, Buffer.from(`\n${LAST}\n`)]));
    const answers = [];
    for (let line; !(line = (await lines.next()).value).includes('"last"');) answers.push(line);
    return answers.join("\n") || undefined;
  };
  return disagreements("stdio", () => ask);
}

const post = async (url, body) =>
  (await (await fetch(url, { method: "POST", headers: HEADERS, body })).text()) || undefined;
const overHttp = (url) => disagreements("http", () => (bytes) => post(url, bytes));

t.test("the example agent agrees with every vector", async (t) => {
  const example = (...words) =>
    start(t, process.execPath, [inRoot("dist/examples/agent/main.js"), ...words]);
  t.same(await overStdio(example()), []);
  t.same(await overHttp(String(await once(example("--http").stdout, "data")).trim()), []);
});

t.test(
  "an agent that takes every free choice agrees with the vectors up to its grade",
  async (t) => {
    const found = { strict: [], hardened: [] };
    for (const grade of ["strict", "hardened"])
      for (const transport of ["stdio", "http"])
        for (let seed = 0; seed < 4; seed++) {
          const newAgent = () => {
            const respond = freeAgent(seed, grade, transport);
            return (bytes) =>
              [respond(bytes)].filter(({ replies }) => replies.length > 0).map(joined)[0];
          };
          found[grade].push(...(await disagreements(transport, newAgent)));
        }
    t.same(found.hardened, []);
    t.same([...new Set(found.strict.map(({ tier }) => tier))], ["hardened"]);
  },
);

t.test("wrong answers are refused from the tier that the rulings give", async (t) => {
  const error = (id, code) =>
    `{"jsonrpc":"2.0","id":${id},"error":{"code":${code},"message":"No"}}`;
  const result = (id, json) => `{"jsonrpc":"2.0","id":${id},"result":${json}}`;
  const named = (version) =>
    result(101, `{"name":"a","capabilities":{},"protocol_version":"${version}"}`);
  for (const [sent, answer, tier] of [
    ['"id":101,"method":"agent/nope"', error(101, -32603), "core"],
    ['"id":101,"method":"agent/nope"', error(null, -32601), "core"],
    ['"id":1760000000000,', result("1.76e12", true), "core"],
    ['"id":"42",', result(42, true), "core"],
    ['"id":101,"method":"agent/reset"}', result(101, null), "core"],
    ['"protocol_version":"99.0"', named("99.0"), "core"],
    ['"protocol_version":"1.999"', named("1.999"), "strict"],
    ["this is not JSON", error(null, -32600), "strict"],
    ["this is not JSON", undefined, "strict"],
    ['{"jsonrpc":"2.0","method":"agent/no-such-method"', error(null, -32601), "strict"],
    ['"params":{"input":5}', undefined, "strict"],
    ['"params":{"input":5}', error(101, -32603), "hardened"],
    ['"id":9007199254740993', result(9007199254740992, true), "hardened"],
    ["[1,", `[${result(101, true)}]`, "hardened"],
  ]) {
    const own = vectors.filter(
      ({ transport, bytes }) => transport === "stdio" && bytes[0]?.text?.includes(sent),
    );
    t.equal(own.find((vector) => !allows(vector, answer))?.tier, tier, `${answer} for ${sent}`);
  }
});

t.test(
  "a planted fault in a single reply is caught from the tier of the check that catches it",
  async (t) => {
    const inProcess = (fault) => () => {
      const { respond } = standaloneResponder(fault);
      return async (bytes) => {
        const written = [];
        await runActions(respond({ bytes }), {
          frame: () => ["", "\n"],
          write: (piece) => written.push(piece),
        });
        return Buffer.concat(written).toString().trim() || undefined;
      };
    };
    const checks = new Set(
      vectors.filter(({ transport }) => transport === "stdio").map(({ check }) => check),
    );
    for (const { id, tier } of agentChecks.filter(({ id }) => checks.has(id)))
      for (const fault of (PLANTED[id] ?? []).map(faultNamed)) {
        if (
          fault.transport === "http" ||
          !fault.actions.every((action) => ["send", "rewrite"].includes(action.do))
        )
          continue;
        const found = await disagreements("stdio", inProcess(fault));
        t.equal(
          TIERS.find((lowest) => found.some((each) => each.tier === lowest)),
          tier,
          fault.name,
        );
      }
  },
);

const bin = referenceBin(t, "0.10.0");
if (bin) {
  t.test("ecp-sdk disagrees only where docs/findings.md says so", async (t) => {
    const sdk = (...words) =>
      start(t, `${bin}/python`, [inRoot("test/reference/sdk_agent.py"), ...words]);
    const port = await freePort();
    const [server, url] = [sdk(String(port)), `http://127.0.0.1:${port}/ecp`];
    const found = await overStdio(sdk());
    while (server.exitCode === null && !(await post(url, LAST).catch(() => undefined)))
      await sleep(20);
    found.push(...(await overHttp(url)));
    t.same(withoutFinding(found, "ecp-sdk 0.10.0"), []);
    const checks = found.map(({ check }) => check);
    for (const check of ["notification/no-reply", "jsonrpc/parse-error", "batch/empty"])
      t.ok(checks.includes(check), check);
  });
}
