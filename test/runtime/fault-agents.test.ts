import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import t from "tap";
import { startFaultAgents } from "../../src/runtime/launch/fault-agents.js";
import { scratch } from "../support/paths.js";

t.test("a reply that falls due after its launch has ended writes to nothing else", async (t) => {
  const folder = scratch(t);
  const agents = await startFaultAgents(
    { transport: "http", scenarios: [{ steps: [{ fault: "late-reply" }] }] },
    folder,
    300,
  );
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "agent/step", params: { input: "1.1 late-reply" } });
  const call = fetch(agents.target, { method: "POST", body }).catch(() => undefined);
  while (!readFileSync(join(folder, "journal.jsonl"), { flag: "a+" }).includes("received")) await setTimeout(5);
  await agents.close();
  await call;

  // These take over the descriptors that the stage has freed.
  const others = Array.from({ length: 20 }, () => openSync(join(folder, "other"), "a"));
  await setTimeout(700);
  others.forEach((other) => closeSync(other));
  t.equal(readFileSync(join(folder, "other"), "utf8"), "");
});
