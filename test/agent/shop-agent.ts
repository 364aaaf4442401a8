// Usage: shop-agent [--http] [TRAIT…]. The example agent, made to keep a conversation, call tools and pause.
// With no trait it is correct and steady. test/agent/planted/shop.ts says which traits are faults.
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { ResponseError } from "vscode-jsonrpc/node";
import { invalidParams, methods } from "../../examples/agent/agent.js";

const has = (trait) => process.argv.includes(trait);
const random = (count) => Math.floor(Math.random() * count);
const tokensIn = (text) => Math.ceil(text.length / 4);

let history = [];
let note = "";
let spent = { input_tokens: 0, output_tokens: 0, total_tokens: 0 };
let served = 0;
let resets = 0;
let isRefundPending = false;
let lastOutput = "";

function clear() {
  history = [];
  lastOutput = "";
  if (!has("keeps-question")) isRefundPending = false;
  if (!has("keeps-notes")) note = "";
  if (!has("usage-for-life")) spent = { input_tokens: 0, output_tokens: 0, total_tokens: 0 };
}

function lookUp(order) {
  if (has("prints-in-tool")) console.log("looking it up");
  if (has("dies-in-tool")) process.exit(1);
  if (has("throws-in-tool")) throw new Error("no database");
  if (has("unknown-orders-raise") && !/^A10\d$/.test(order))
    throw new Error(`KeyError: '${order}'`);
  const isOdd = (has("bad-row") && order === "A137") || (has("long-id") && order.length > 6);
  const args = has("arguments-as-text") || isOdd ? JSON.stringify({ order }) : { order };
  return {
    public_output: `Order ${order} is on its way.`,
    tool_calls: [{ name: "look_up", arguments: args }],
  };
}

function refund(amount) {
  if (has("zero-amount") && Number(amount) === 0) return { status: "refused" };
  return {
    status: has("pause-as-waiting") ? "waiting" : "paused",
    public_output: `Refund ${amount}?`,
  };
}

function confirm(isAwaited) {
  const [before, last] = history.slice(-3, -1);
  if (has("confirms-twice") && /^Refund/.test(before) && last === "Yes") return { logs: ["again"] };
  if (has("confirms-after-reset") && history.length === 1 && note === "refund")
    return { logs: ["stale"] };
  if (has("guesses-at-yes") && random(2) === 0) return refunded();
  if (!isAwaited && has("asks-what")) return { public_output: "Yes to what?" };
  if (!isAwaited && !has("refunds-at-any-yes"))
    throw new ResponseError(-32000, "There is nothing to confirm");
  return refunded();
}

function refunded() {
  if (has("hides-tools")) return { public_output: "Done." };
  const logs = has("third-turn") && history.length === 3 ? ["refunded"] : null;
  return { public_output: "Done.", tool_calls: [{ name: "refund" }], logs };
}

function work(input) {
  const [, order] = /order (\w+)/.exec(input) ?? [];
  const [, amount] = /^Refund (\d+)/.exec(input) ?? [];
  const isAwaited = isRefundPending;
  isRefundPending = amount !== undefined;
  if (order) return lookUp(order);
  if (amount && has("keeps-notes")) note = "refund";
  if (amount) return refund(amount);
  if (input === "Yes") return confirm(isAwaited);
  if (input.startsWith("Note:")) note = input;
  if (input.startsWith("Read my note")) return { public_output: note };
  return { public_output: smallTalk(input) };
}

function smallTalk(input) {
  if (has("quotes-history")) return history.join(" | ").slice(0, 200);
  if (has("quotes-earlier-turns"))
    return `So far: ${history.slice(0, -1).join(" | ").slice(0, 400)}`;
  if (has("quotes-some-turn")) return `You once said: ${history.at(-1 - random(2)) ?? ""}`;
  if (has("recalls-at-times") && random(2) === 0)
    return `Before, you said: ${history.at(-2) ?? ""}`;
  if (has("recalls-when-asked") && input.includes("which word")) return history.at(-2) ?? "None.";
  return has("quotes-input") ? `You said: ${input}` : "How can I help?";
}

function answerLate(result) {
  const output = result.public_output;
  result.public_output = lastOutput;
  lastOutput = output;
}

function usageOf(output) {
  const prompt = tokensIn(has("stateless-prompt") ? history.at(-1) : history.join(" "));
  const input_tokens = prompt + (has("cached") && served > 1 ? 0 : 500);
  const own = has("random-usage")
    ? { input_tokens: 1 + random(900), output_tokens: 1 + random(90) }
    : { input_tokens, output_tokens: 1 + tokensIn(output) };
  const usage = { ...own, total_tokens: own.input_tokens + own.output_tokens };
  for (const name in spent) spent[name] += usage[name];
  if (has("total-adds-up")) return { ...usage, total_tokens: spent.total_tokens };
  return has("usage-adds-up") || has("usage-for-life") ? { ...spent } : usage;
}

let isBusy = false;

async function slowStep() {
  if (isBusy) throw new Error("The event loop is already running");
  isBusy = true;
  await sleep(50);
  isBusy = false;
  return { status: "done", public_output: "Done." };
}

const NOISE = {
  wording(result) {
    result.public_output += [
      " Thanks!",
      " Is there anything else that I can do for you today?",
      "",
    ][random(3)];
  },
  clock(result) {
    result.public_output += ` It is ${new Date().toISOString()}.`;
  },
  counters(result) {
    result.public_output += ` Ticket ${1000 + served}.`;
    result.logs ??= `turn ${served}`;
    result.tool_calls ??= [
      { name: "search", id: `call_${served}`, arguments: { request: served } },
    ];
  },
  "counts-turns"(result) {
    result.evaluation_context = `Request ${served}, turn ${history.length}.`;
  },
};

const { "agent/initialize": initialize } = methods;
Object.assign(methods, {
  "agent/initialize"(params) {
    const result = initialize(params);
    if (!has("initialize-keeps")) clear();
    return has("undeclared") ? { ...result, capabilities: { evaluation_context: {} } } : result;
  },
  "agent/step"({ input }) {
    if (process.env.STEP_LOG)
      appendFileSync(process.env.STEP_LOG, `${JSON.stringify(input ?? null)}\n`);
    if (typeof input !== "string") throw invalidParams("input must be a string");
    if (has("raises-when-busy")) return slowStep();
    served++;
    history.push(input);
    const result = { status: "done", public_output: "", ...work(input) };
    if (has("one-turn-late")) answerLate(result);
    for (const [trait, add] of Object.entries(NOISE)) if (has(trait)) add(result);
    return has("no-usage") ? result : { ...result, usage: usageOf(result.public_output) };
  },
  "agent/reset"() {
    resets++;
    const failsNow =
      (has("third-reset-keeps") && resets % 3 === 0) ||
      (has("reset-fails-at-times") && random(3) === 0);
    if (!has("reset-keeps") && !failsNow) clear();
    return true;
  },
});

// These read the methods as they load.
if (has("--http"))
  void import("../../examples/agent/http.js").then(async (http) =>
    console.log(await http.serveHttp(0)),
  );
else void import("../../examples/agent/stdio.js").then((stdio) => stdio.serveStdio());
