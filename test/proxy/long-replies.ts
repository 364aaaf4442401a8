// An agent whose every reply has 3 MB of prose, with the escapes that prose has.
import { createInterface } from "node:readline";

const text = 'The order, "A100", was shipped on Monday and is expected in a week.\n'.repeat(43_000);
createInterface(process.stdin).on("line", (line) => {
  const result = { status: "done", public_output: text };
  console.log(JSON.stringify({ jsonrpc: "2.0", id: JSON.parse(line).id, result }));
});
