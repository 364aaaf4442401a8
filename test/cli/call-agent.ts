// An agent with a memory and a tool, that goes wrong when its input says so.
import { createInterface } from "node:readline";
import { answer } from "../../fault-agents/healthy.js";

let turns = 0;

function outcomeOf(input) {
  if (input === "order 7") return { error: { code: -32000, message: "KeyError: '7'" } };
  if (input === "crash") {
    console.error("out of luck");
    process.exit(4);
  }
  const result = {
    status: "done",
    public_output: `Turn ${++turns}.\n${input}`,
    tool_calls: [{ name: "lookup", arguments: { type: input } }],
    usage: { input_tokens: 10, output_tokens: 2 },
  };
  return { result: input === "misname" ? { status: "done", publicOutput: "x" } : result };
}

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = line.startsWith('{"') ? JSON.parse(line) : {};
  if (method === "agent/reset") turns = 0;
  const reply =
    method === "agent/step" && id !== undefined
      ? JSON.stringify({ jsonrpc: "2.0", id, ...outcomeOf(params.input) })
      : answer(line).reply;
  if (reply) console.log(reply);
  if (params?.input === "chatter") console.log("a late word");
}
