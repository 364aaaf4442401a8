import t from "tap";
import { toSettings } from "../../src/core/settings.js";

t.test("only steps that cost nothing have no cap by default", async (t) => {
  const capOf = (mode, options, needed?) =>
    toSettings(mode, { target: "agent", ...options }, needed).maxSteps;
  t.same(
    [capOf("suite", {}), capOf("fuzz", {}), capOf("replay", {}, 3), capOf("replay", {}, 301)],
    [100, 200, 200, 301],
  );
  t.same(
    [capOf("fuzz", { stubbed: true }), capOf("fuzz", { role: "runtime" })],
    [Infinity, Infinity],
  );
  t.same(
    [capOf("fuzz", { stubbed: true, maxSteps: 7 }), capOf("replay", { maxSteps: 7 }, 301)],
    [7, 7],
  );
});
