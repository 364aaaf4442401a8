// Usage: slow-steps COMMAND. Stands before a stdio agent, and holds each step, and all behind it, for two seconds.
import { spawn } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { LineSplitter } from "../../src/protocol/lines.js";

const agent = spawn(process.argv[2], { shell: true, stdio: ["pipe", "inherit", "inherit"] });
const splitter = new LineSplitter();
for await (const chunk of process.stdin) {
  for (const line of splitter.push(chunk)) {
    if (line.includes('"agent/step"') && line.includes('"input":"')) await setTimeout(2000);
    agent.stdin.write(Buffer.concat([line, Buffer.from("\n")]));
  }
}
agent.stdin.end();
